# shellcheck shell=bash
# Bash completion for gpualign's programs. Options, and the kinds of their values, come from the
# program's own help. CMake appends the `complete` command, and the bash-completion package is optional.

# usage: _gpualign_help PROGRAM
_gpualign_help() {
  local program=${1/#\~\//$HOME/} help
  help=$("$program" --help)
  if [[ $help == *--help-all* ]]; then "$program" --help-all; else echo "$help"; fi
} 2>/dev/null

# Adds what compgen finds, one a line.
_gpualign_offer() {
  mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@")
}

# usage: _gpualign_indexes PROGRAM WORD
_gpualign_indexes() {
  local kinds='ebwt|bt2' store=${BOWTIE_INDEXES-} folder file
  [[ ${1##*/} != gpualign2* ]] || kinds=bt2 store=${BOWTIE2_INDEXES-}
  for folder in '' ${store:+"$store/"}; do
    while IFS= read -r file; do
      if [[ ${file#"$folder"} =~ ^(.+)\.1\.($kinds)l?$ && ${BASH_REMATCH[1]} != *.rev ]]; then
        COMPREPLY+=("${BASH_REMATCH[1]}")
      fi
    done < <(compgen -f -- "$folder$2")
  done
  compopt -o filenames -o plusdirs
}

# Completes the last entry of a comma list.
_gpualign_file_list() {
  local last=${1##*,} earlier=${1%,*}, folder
  _gpualign_offer -P "${earlier//\\/}" -f -- "$last"
  compopt -o filenames
  # Readline cannot tell that the entry is a folder.
  folder=$(compgen -d -- "$last")
  if [[ ${#COMPREPLY[@]} == 1 && -n $folder ]]; then
    COMPREPLY[0]+=/
    compopt -o nospace
  fi
}

_gpualign() {
  local program=$1 word=$2 previous=$3 line name options=() commands=() kind='' meaning=''
  # Bash splits --name=value in three.
  [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}

  local option_line='^  (-[^ ,]+(, -[^ ,]+)*)( ([^ ]+))?(  +(.*))?$'
  local usage_line='^(Usage:|  or:) +[^ ]+ ([a-z]+) '
  while IFS= read -r line; do
    if [[ $line =~ $option_line ]]; then
      for name in ${BASH_REMATCH[1]//,/}; do
        options+=("$name")
        [[ $name != "$previous" ]] || kind=${BASH_REMATCH[4]} meaning=${BASH_REMATCH[6]}
      done
    elif [[ $line =~ $usage_line ]]; then
      commands+=("${BASH_REMATCH[2]}")
    fi
  done < <(_gpualign_help "$program")

  COMPREPLY=()
  if [[ -z $kind && $word == -* ]]; then
    _gpualign_offer -W "${options[*]}" -- "$word"
  elif [[ $COMP_CWORD == 1 && ${#commands[@]} != 0 ]]; then
    _gpualign_offer -W "${commands[*]}" -- "$word"
  elif [[ $kind == INDEX || (-z $kind && $program == *-inspect) ]]; then
    _gpualign_indexes "$program" "$word"
  elif [[ $kind == DIR ]]; then
    compopt -o dirnames
  elif [[ $kind == WHICH ]]; then
    meaning=${meaning%%, or *} # "auto (default), gpu, cpu, or ..."
    meaning=${meaning/ (default)/}
    _gpualign_offer -W "${meaning//[^a-z]/ }" -- "$word"
  elif [[ $kind =~ ^(FILES)?$ && $word == *,* ]]; then
    _gpualign_file_list "$word"
  elif [[ $kind =~ ^(FILES?|SHEET)?$ ]]; then
    compopt -o default
  fi
}
