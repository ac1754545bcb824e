package templating_test

import (
	"flag"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"goplay/internal/base/value"
	"goplay/templating"
)

var (
	generatedCount = flag.Int("expressions", 20_000, "how many expressions to generate")
	generatedSeed  = flag.Uint64("seed", 1, "the seed of the generator")
)

// A grammar gives the forms of each kind of expression. <K> stands for one of kind K, and <k> for a leaf of it.
type grammar map[byte][]string

func forms(text string) []string {
	return strings.Split(strings.Join(strings.Fields(text), " "), " ; ")
}

func expressionGrammar() grammar {
	return grammar{
		'i': forms(`0 ; 1 ; 2 ; 3 ; 10 ; (-1) ; (-4) ; 255 ; n ; neg ; zero ; d.n ; nums[0] ; app.ports[-1]`),
		'f': forms(`0.5 ; 2.5 ; (-1.25) ; 1e16 ; 1e-5 ; 0.1 ; 3.0 ; 1234567.891 ; f ; 0.0`),
		's': forms(`'' ; 'a' ; 'b' ; ',' ; ' ' ; 'Ab c' ; '12' ; '-3.5' ; 'é' ; "it's" ; s ; e ; words ; csv ; uni ; lines ; app.name ; number_text`),
		'b': forms(`true ; false ; t ; users[1].admin`),
		'l': forms(`[] ; [1, 2] ; ['b', 'a'] ; [[1], [2, 3]] ; l ; nums ; names ; empty ; app.ports`),
		'd': forms(`{} ; {'a': 1} ; {'b': 2, 'a': 'x'} ; d ; app ; users[0]`),
		'a': forms(`<i> ; <f> ; <s> ; <b> ; <l> ; <d> ; none ; z ; big`),
		'A': forms(`<I> ; <F> ; <S> ; <S> ; <B> ; <L> ; <D> ; (<A> if <A> else <A>) ; (<A> and <A>) ; (<A> or <A>) ;
			(<L>[<i>] | default(<a>)) ; (<D>[<s>] | default(<a>)) ; (<A> | default(<A>, true)) ; (nope | default(<A>)) ; <D>.get(<s>, <a>) ;
			(<L> | first) ; (<L> | last) ; (<L> | min) ; (<L> | max) ; (<B> | ternary(<a>, <a>)) ; (<A> + <A>) ; (<A> - <A>) ; (<A> * <i>)`),
		'I': forms(`(<I> + <I>) ; (<I> - <I>) ; (<I> * <I>) ; (<I> // <I>) ; (<I> % <I>) ; (n ** <i>) ; (big * <I>) ; (big // <I>) ; (big % <I>) ;
			(-<I>) ; <i> + <i> * <i> ; (<A> | int) ; (<I> | abs) ; (<S> | length) ; (<L> | length) ; (<D> | length) ; (<L> | sum) ;
			<S>.find(<s>) ; <S>.rfind(<s>, <i>) ; <S>.count(<s>) ; <S>.index(<s>) ; <L>.count(<a>) ; <L>.index(<a>) ; (<S> | wordcount)`),
		'F': forms(`(<F> + <F>) ; (<F> - <I>) ; (<F> * <F>) ; (<I> / <I>) ; (<F> / <F>) ; (<F> // <F>) ; (<F> % <F>) ; (f ** <i>) ;
			(<A> | float) ; (<F> | round(<i>)) ; (<F> | round(1, 'floor')) ; (<F> | abs) ; (big / <I>)`),
		'S': forms(`(<S> + <S>) ; (<A> ~ <A>) ; (<S> * 2) ; (<S>)[<i>:] ; (<S>)[:<i>] ; (<S>)[<i>:<i>:<i>] ; (<S>)[::-1] ; (<S>)[<i>] ;
			<S>.upper() ; <S>.lower() ; <S>.title() ; <S>.capitalize() ; <S>.swapcase() ; <S>.strip() ; <S>.lstrip(<s>) ; <S>.rstrip(<s>) ;
			<S>.replace(<s>, <s>) ; <S>.replace(<s>, <s>, <i>) ; <S>.center(<i>, '*') ; <S>.ljust(<i>) ; <S>.zfill(<i>) ; <s>.join(<L>) ;
			<S>.partition(<s>)[2] ; <S>.removeprefix(<s>) ; ('%s-%r' % (<A>, <A>)) ; ('%05d|%-4x|' % (<I>, <I>)) ; ('%.2f %e %g' % (<F>, <F>, <F>)) ;
			('%+8.3s' % <S>) ; '{}:{!r}'.format(<A>, <A>) ; '{:>8}|{:^7}'.format(<S>, <I>) ; '{:010,d} {:#b}'.format(<I>, <I>) ;
			'{:.3} {:8.2f} {:.1%}'.format(<F>, <F>, <F>) ; (<A> | string) ; (<S> | upper) ; (<S> | title) ; (<S> | trim) ; (<S> | capitalize) ;
			(<L> | join(<s>)) ; (<S> | replace(<s>, <s>)) ; (<A> | to_json) ; (<S> | b64encode) ; (<S> | quote) ; (<S> | indent(2)) ;
			(<S> | regex_replace('[aeiou]+', '-')) ; (<S> | basename) ; (<S> | hash('md5')) ; (<S> | urlencode)`),
		'B': forms(`(<A> == <A>) ; (<A> != <A>) ; (<A> < <A>) ; (<I> <= <F>) ; (<S> > <S>) ; (<L> >= <L>) ; (<i> < <I> < <i>) ; (not <A>) ;
			(<A> in <L>) ; (<S> in <S>) ; (<A> not in <D>) ; (<A> is string) ; (<A> is number) ; (<A> is mapping) ; (<A> is iterable) ;
			(<A> is none) ; (<I> is odd) ; (<I> is divisibleby <i>) ; (<D>.name is defined) ; (<S> is match('[a-z]')) ; <S>.startswith(<s>) ;
			<S>.endswith((<s>, <s>)) ; <S>.isdigit() ; <S>.isalpha() ; <S>.islower() ; <S>.istitle() ; <S>.isspace() ; (<B> | bool)`),
		'L': forms(`[<A>, <A>] ; (<L> + <L>) ; (<L> * 2) ; (<L>)[<i>:<i>] ; (<L>)[::<i>] ; <S>.split() ; <S>.split(<s>) ; <S>.rsplit(<s>, <i>) ;
			<S>.split(none, <i>) ; <S>.splitlines() ; (<S> | list) ; (<D>.keys() | list) ; (<D>.values() | list) ; (range(<i>, <i>) | list) ;
			(range(<i>, <i>, <i>) | list) ; (<L> | sort) ; (<L> | reverse | list) ; (<L> | flatten) ; (<L> | map('string') | list) ;
			(<L> | select | list) ; (<L> | reject('eq', <a>) | list) ; (<L> | batch(2) | list) ; (<D> | dict2items)`),
		'D': forms(`{<s>: <A>, <i>: <A>} ; dict(a=<A>, b=<A>) ; dict(<D>, name=<A>) ; (<D> | combine(<D>)) ; <D>.copy() ; dict(<L> | zip(<L>))`),
	}
}

var placeholder = regexp.MustCompile(`<[a-zA-Z]>`)

func (g grammar) expand(random *rand.Rand, form string, depth int) string {
	return placeholder.ReplaceAllStringFunc(form, func(hole string) string {
		kind := hole[1]
		switch roll := random.IntN(100); {
		case kind >= 'a':
		case roll < 4: // the wrong type, now and then
			return "(" + g.expand(random, "<a>", 0) + ")"
		case depth == 0 || roll < 25:
			kind += 'a' - 'A'
		}
		return g.expand(random, g[kind][random.IntN(len(g[kind]))], max(0, depth-1))
	})
}

func generateExpressions(seed uint64, count int) []string {
	g, random := expressionGrammar(), rand.New(rand.NewPCG(seed, 0))
	frames := []string{"{{ <A> }}", "{{ <A> }}", "{{ <S> }}", "x{{ <A> }}", "{{ [<A>] }}", "? <B>"}
	seen, texts := map[string]bool{}, []string{}
	for len(texts) < count {
		if text := g.expand(random, frames[random.IntN(len(frames))], 2+random.IntN(3)); !seen[text] {
			seen[text], texts = true, append(texts, text)
		}
	}
	return texts
}

// hidesUndefined reports whether Ansible gave the template back unrendered, or printed an undefined value,
// where goplay gave err.
func hidesUndefined(text, outcome string, err error) bool {
	return err != nil && outcome == value.Repr(text) || templating.IsUndefined(err) && strings.Contains(outcome, "AnsibleUndefined(")
}

func TestConformGenerated(t *testing.T) {
	if *ansibleDirs == "" {
		t.Skip("run by `make conform-templates`")
	}
	texts := generateExpressions(*generatedSeed, *generatedCount)
	for _, v := range []variant{"2.17", "2.20"} {
		t.Run(string(v), func(t *testing.T) {
			outcomes := v.askAnsible(t, texts)
			if outcomes == nil {
				t.Skip("this release is not among those given")
			}
			templar, failing, different, hidden := v.templar(t), 0, 0, 0
			for i, want := range outcomes {
				if got, err := outcome(templar, texts[i]); got != want && hidesUndefined(texts[i], want, err) {
					hidden++
				} else if got != want {
					different++
					t.Errorf("%s\n got %s (%v)\nwant %s", texts[i], got, err, want)
				} else if err != nil {
					failing++
				}
			}
			t.Logf("of %d expressions, %d differ, %d fail in both, and in %d Ansible hides an undefined value that goplay reports",
				len(texts), different, failing, hidden)
		})
	}
}
