package mysql

import (
	"bytes"
	"crypto/sha256"
)

const saltLength = 20

// sha2Hash is what caching_sha2_password stores: Drepper's SHA-256 crypt with 5,000 rounds. The libraries for that
// scheme cut a salt to 16 bytes, and MySQL's has 20.
func sha2Hash(password, salt string) string {
	return "$A$005$" + salt + cryptText(shaCrypt([]byte(password), []byte(salt), 5000))
}

func digest(parts ...[]byte) []byte {
	sum := sha256.Sum256(bytes.Join(parts, nil))
	return sum[:]
}

// stretched repeats a digest up to a length.
func stretched(sum []byte, length int) []byte { return bytes.Repeat(sum, length/len(sum)+1)[:length] }

// shaCrypt follows "Unix crypt using SHA-256 and SHA-512", steps 1 to 21.
func shaCrypt(password, salt []byte, rounds int) []byte {
	alternate := digest(password, salt, password)
	start := [][]byte{password, salt, stretched(alternate, len(password))}
	for bits := len(password); bits > 0; bits >>= 1 {
		start = append(start, [][]byte{password, alternate}[bits&1])
	}
	sum := digest(start...)
	password = stretched(digest(bytes.Repeat(password, len(password))), len(password))
	salt = stretched(digest(bytes.Repeat(salt, 16+int(sum[0]))), len(salt))
	for round := range rounds {
		first, last := sum, password
		if round%2 == 1 {
			first, last = password, sum
		}
		var middle []byte
		if round%3 != 0 {
			middle = append(middle, salt...)
		}
		if round%7 != 0 {
			middle = append(middle, password...)
		}
		sum = digest(first, middle, last)
	}
	return sum
}

// cryptText is step 22: the bytes in the scheme's order, in groups of three, with the lowest six bits first.
func cryptText(sum []byte) string {
	const alphabet = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	var text []byte
	for _, group := range [][]int{
		{0, 10, 20}, {21, 1, 11}, {12, 22, 2}, {3, 13, 23}, {24, 4, 14}, {15, 25, 5}, {6, 16, 26}, {27, 7, 17}, {18, 28, 8}, {9, 19, 29}, {31, 30},
	} {
		bits := 0
		for _, position := range group {
			bits = bits<<8 | int(sum[position])
		}
		for range len(group) + 1 {
			text = append(text, alphabet[bits&63])
			bits >>= 6
		}
	}
	return string(text)
}
