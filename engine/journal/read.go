package journal

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"goplay/internal/base/diag"
)

var errNoJournal = errors.New("it is not a journal")

// read takes in a whole journal. A last line without its end is one that was being written, and doesn't count.
func read(path string, from io.Reader) (*history, error) {
	past := newHistory()
	lines := bufio.NewReader(from)
	for number := int32(1); ; number++ {
		line, err := lines.ReadBytes('\n')
		switch {
		case errors.Is(err, io.EOF) && number == 1:
			return nil, errNoJournal
		case errors.Is(err, io.EOF):
			past.settle()
			return past, nil
		case err != nil:
			return nil, err
		case number == 1:
			err = past.readHeader(line)
		default:
			if err = past.readRecord(line); err != nil {
				err = diag.Errorf(diag.Pos{}, "line %d of %s is damaged: %w", number, path, err)
			}
		}
		if err != nil {
			return nil, err
		}
		past.length += int64(len(line))
	}
}

func (h *history) readHeader(line []byte) error {
	line = bytes.TrimPrefix(line, []byte("\ufeff"))
	var stamp struct {
		Version int `json:"goplay_journal"`
	}
	switch err := json.Unmarshal(line, &stamp); {
	case err != nil || stamp.Version < 1:
		return errNoJournal
	case stamp.Version > formatVersion:
		return fmt.Errorf("it has the format %d, and this goplay reads only up to %d", stamp.Version, formatVersion)
	}
	return decodeJSON(line, &h.header)
}

// decodeJSON keeps numbers exact. An unknown field is damage, since a new one comes with a new version.
func decodeJSON(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return err
	}
	if _, err := decoder.Token(); err != io.EOF {
		return errors.New("it goes on after its end")
	}
	return nil
}

func (h *history) readRecord(line []byte) error {
	var r record
	if err := decodeJSON(line, &r); err != nil {
		return err
	}
	switch {
	case r.Resumed:
		h.settle()
		h.sittings = append(h.sittings, sitting{from: r.At})
	case r.Key != "":
		h.key = r.Key
	case r.Outline != nil:
		h.outlines[r.Outline.Of] = r.Outline
	case r.Answer != nil:
		h.answers[[2]string{r.Answer.Play, r.Answer.Name}] = r.Answer
	case r.Started != nil:
		h.addStart(r.Started)
	case r.Outcome != nil && slices.Contains([]status{done, skipped, failed, rescued}, r.Outcome.Status):
		h.addOutcome(r.Outcome)
	default:
		return errors.New("it is no kind of record")
	}
	latest := &h.sittings[len(h.sittings)-1]
	if latest.from.IsZero() {
		latest.from = r.At
	}
	latest.to = r.At
	return nil
}
