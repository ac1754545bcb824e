package py

import (
	"sync"
	"unicode/utf8"
)

// Shorter text is walked from its start. In longer text, every indexStride-th character's place is kept.
const (
	indexFrom   = 256
	indexStride = 32
)

// characterIndex finds characters by their number, which UTF-8 can't do by itself.
type characterIndex struct {
	text   string
	length int
	// offsets is nil if the text is short, or has one byte to a character.
	offsets []int
}

// recentIndexes holds the last few, since a loop asks about the same text again and again.
type recentIndexes struct {
	indexes [4]characterIndex
	next    int
}

var indexPool = sync.Pool{New: func() any { return new(recentIndexes) }}

func indexCharacters(text string) characterIndex {
	if len(text) < indexFrom {
		return characterIndex{text: text, length: utf8.RuneCountInString(text)}
	}
	recent := indexPool.Get().(*recentIndexes)
	defer indexPool.Put(recent)
	for i, index := range recent.indexes {
		if index.text == text {
			recent.indexes[i].text = text // the very same bytes compare at once next time
			return index
		}
	}
	index := newCharacterIndex(text)
	recent.indexes[recent.next] = index
	recent.next = (recent.next + 1) % len(recent.indexes)
	return index
}

func newCharacterIndex(text string) characterIndex {
	index := characterIndex{text: text, length: utf8.RuneCountInString(text)}
	if index.length == len(text) {
		return index
	}
	number := 0
	for offset := range text {
		if number%indexStride == 0 {
			index.offsets = append(index.offsets, offset)
		}
		number++
	}
	return index
}

// offset returns the byte at which a character begins.
func (c characterIndex) offset(number int) int {
	switch {
	case c.length == len(c.text):
		return number
	case number == c.length:
		return len(c.text)
	}
	offset := 0
	if c.offsets != nil {
		offset, number = c.offsets[number/indexStride], number%indexStride
	}
	for range number {
		_, size := utf8.DecodeRuneInString(c.text[offset:])
		offset += size
	}
	return offset
}

// between returns the characters from start up to stop.
func (c characterIndex) between(start, stop int) string {
	if stop <= start {
		return ""
	}
	return c.text[c.offset(start):c.offset(stop)]
}
