#!/bin/bash
# Sourced by the interactive shell.
shopt -s histappend checkwinsize
HISTSIZE=10000
PROMPT_COMMAND='history -a'
PS1='($ENVGEN_NAME) \w \$ '
complete -W "$(. /envgen/settings && echo "$envgen_steps") clean --filter --target" step
if [ -f ~/.bashrc ]; then . ~/.bashrc; fi
