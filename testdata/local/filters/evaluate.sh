#!/bin/sh
# Usage: evaluate.sh FILE
#
# FILE has a line "EXPRESSION  =>  RESULT" for each case. This evaluates all the expressions in one playbook run, and
# prints the same lines with the results that it got: Python's repr of the value, or "fails".
# A second run in the same folder prints only the lines that differ from the first, which is how a case shows what
# another release changes. The expressions see the variables in vars.yml, if there is one.
set -eu

sed 's/  =>  .*//' "$1" >expressions.txt
awk '/^(#|$)/ { print "-"; next } { printf "{{ case_%d | default(\"=fails\") }}\n", NR }' expressions.txt >results.j2
[ -f vars.yml ] || echo '{}' >vars.yml
{
    echo '- {hosts: localhost, gather_facts: false, vars_files: [vars.yml], tasks: ['
    # Inside {% %}, since releases disagree about backslashes inside {{ }}.
    sed "s/'/''/g" expressions.txt | awk -v q="'" '!/^(#|$)/ {
        printf "  {ignore_errors: true, set_fact: {case_%d: %s{%% set r = [%s] %%}={{ (r | string)[1:-1] }}%s}},\n", NR, q, $0, q }'
    echo '  {template: {src: results.j2, dest: "{{ playbook_dir }}/results.txt"}}]}'
} >evaluate.yml
ansible-playbook evaluate.yml >evaluate.log 2>&1 </dev/null || { cat evaluate.log >&2; exit 1; }

sed "s#$PWD#WORK#g" results.txt | awk '
    { getline expression <"expressions.txt" }
    $0 == "-" { print expression; next }
    { print expression "  =>  " substr($0, 2) }' >latest.txt
if [ -f first.txt ]; then
    grep -Fxvf first.txt latest.txt || true
else
    tee first.txt <latest.txt
fi
