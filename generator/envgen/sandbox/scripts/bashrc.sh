#!/bin/bash
# Sourced by the interactive shell.
shopt -s histappend checkwinsize
HISTSIZE=10000
PROMPT_COMMAND='history -a'
PS1='($ENVGEN_NAME) \w \$ '
complete -W "$(. /envgen/settings && echo "$envgen_steps") clean --filter --target" step
echo "Run 'step' to build and test as 'envgen test' does, or 'step build' for one step." >&2
if [ -f ~/.bashrc ]; then . ~/.bashrc; fi
