package filters

import (
	"fmt"
	"math"
	"time"

	"goplay/internal/base/value"
	"goplay/internal/py/pytime"
	"goplay/templating/internal/py"
)

func strftime(c Context, input Value, args Args) (Value, error) {
	var second Value
	utc := false
	layout, err := bindText(input, args, "second?", &second, "utc?", &utc)
	if err != nil {
		return nil, err
	}
	moment := time.Now()
	if second != nil {
		seconds, err := py.ToFloat(second)
		if err != nil || !(math.Abs(seconds) < 1<<55) {
			return nil, fmt.Errorf("Invalid value for epoch value (%s)", value.Str(second))
		}
		moment = time.Unix(int64(math.Floor(seconds)), 0)
	} else {
		c.NoteChance()
	}
	if utc {
		return pytime.GMTStrftime(moment, layout), nil
	}
	return pytime.TimeStrftime(moment.In(pytime.Local()), layout), nil
}

func toDateTime(_ Context, input Value, args Args) (Value, error) {
	layout := "%Y-%m-%d %H:%M:%S"
	text, err := bindText(input, args, "format?", &layout)
	if err != nil {
		return nil, err
	}
	return pytime.Strptime(text, layout)
}
