// Notices prints the licence notices of all that a goplay executable holds: notices EXECUTABLE
// Run it with the build tag agents, so that it has the same agents inside.
package main

import (
	"bytes"
	"debug/buildinfo"
	"errors"
	"fmt"
	"log"
	"os"
	"runtime/debug"

	"goplay/internal/remote/agentbin"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: notices EXECUTABLE")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(executable string) error {
	controller, err := buildinfo.ReadFile(executable)
	if err != nil {
		return err
	}
	agents, err := embeddedAgents()
	if err != nil {
		return err
	}
	components, err := linkedInto(append(agents, controller))
	if err != nil {
		return err
	}
	text, err := render(components)
	if err != nil {
		return err
	}
	_, err = fmt.Print(text)
	return err
}

func embeddedAgents() ([]*debug.BuildInfo, error) {
	self, _ := debug.ReadBuildInfo() // a module's build always has it
	var agents []*debug.BuildInfo
	for _, program := range agentbin.Holding(0) {
		content, err := program.Plain()
		if err != nil {
			return nil, err
		}
		agent, err := buildinfo.Read(bytes.NewReader(content))
		if err != nil {
			return nil, fmt.Errorf("an agent for %s: %w", program.Arch, err)
		}
		// agentbin offers the running program where it has no agent for this machine.
		if agent.Path != self.Path {
			agents = append(agents, agent)
		}
	}
	if len(agents) == 0 {
		return nil, errors.New("found no agents: run this with -tags agents")
	}
	return agents, nil
}
