//go:build !noextras

package pycodec

import (
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
)

// isLinked reports whether this program has the tables that an encoding needs.
func isLinked(string) bool { return true }

// baseOf gives the library's encoding that is nearest to one of Python's multibyte pages.
func baseOf(name string) (base encoding.Encoding, width func(string) int) {
	switch name {
	case "shift_jis", "cp932":
		return japanese.ShiftJIS, shiftJISWidth
	case "euc_jp":
		return japanese.EUCJP, eucJPWidth
	case "euc_kr", "cp949":
		return korean.EUCKR, doubleByteWidth
	case "gb2312", "gbk":
		return simplifiedchinese.GBK, doubleByteWidth
	case "gb18030":
		return simplifiedchinese.GB18030, gb18030Width
	case "big5", "big5hkscs", "cp950":
		return traditionalchinese.Big5, doubleByteWidth
	}
	return nil, nil
}
