package packages

import (
	"encoding/xml"
	"strings"

	"goplay/internal/sdk/host"
)

// zypperReport is zypper's XML output.
type zypperReport struct {
	Messages []struct {
		Type string `xml:"type,attr"`
		Text string `xml:",chardata"`
	} `xml:"message"`
	Summary struct {
		Groups []struct {
			XMLName   xml.Name
			Solvables []zypperSolvable `xml:"solvable"`
		} `xml:",any"`
	} `xml:"install-summary"`
	Found        []zypperSolvable   `xml:"search-result>solvable-list>solvable"`
	Repositories []zypperRepository `xml:"repo-list>repo"`
}

type zypperSolvable struct {
	Name       string `xml:"name,attr"`
	Edition    string `xml:"edition,attr"`
	OldEdition string `xml:"edition-old,attr"`
}

// readZypperReport keeps what it could read: install scripts sometimes print into the XML.
func readZypperReport(output string) (report zypperReport) {
	decoder := xml.NewDecoder(strings.NewReader(output))
	decoder.Strict = false
	_ = decoder.Decode(&report)
	return report
}

// zypperChanges maps each package of a transaction to the last group that zypper listed it in, such as to-install.
type zypperChanges struct {
	order  []zypperSolvable
	groups map[string]string
}

func (c *zypperChanges) add(report zypperReport) {
	if c.groups == nil {
		c.groups = map[string]string{}
	}
	for _, group := range report.Summary.Groups {
		for _, s := range group.Solvables {
			if c.groups[s.Name] == "" {
				c.order = append(c.order, s)
			}
			c.groups[s.Name] = group.XMLName.Local
		}
	}
}

func (c *zypperChanges) steps() (steps []host.PackageStep) {
	for _, s := range c.order {
		if group := c.groups[s.Name]; group == "to-remove" {
			steps = append(steps, host.PackageStep{Verb: host.Remove, Name: s.Name, From: s.Edition})
		} else {
			steps = append(steps, installStep(s.Name, s.OldEdition, s.Edition, strings.HasPrefix(group, "to-downgrade")))
		}
	}
	return steps
}

func (c *zypperChanges) diff() string {
	var text strings.Builder
	for _, kind := range [][2]string{{"to-install", "installed"}, {"to-remove", "removed"}, {"to-upgrade", "upgraded"}} {
		var names []string
		for _, s := range c.order {
			switch {
			case c.groups[s.Name] != kind[0]:
			case kind[0] == "to-upgrade":
				names = append(names, s.Name+" ("+s.OldEdition+" => "+s.Edition+")")
			default:
				names = append(names, s.Name)
			}
		}
		if names != nil {
			text.WriteString(kind[1] + ": " + strings.Join(names, ", ") + "\n")
		}
	}
	return text.String()
}

func (r *zypperReport) problems() string {
	texts := make([]string, len(r.Messages))
	for i, message := range r.Messages {
		texts[i] = message.Text
	}
	return strings.Join(texts, "\n")
}
