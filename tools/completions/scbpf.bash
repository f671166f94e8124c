# Completion for scbpf. Commands, options and ABIs come from the command itself.
# shellcheck shell=bash
# shellcheck disable=SC2154 # _init_completion sets cur, prev, words, cword and split

_scbpf_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$*" -- "$cur")
}

_scbpf_value() {
    case $prev in
    -o | --output | --base | --libseccomp | --listen | --log | --from | --against) _filedir ;;
    --cache-dir | --system-dir | --dir) _filedir -d ;;
    --format)
        case $command in
        compile) _scbpf_offer raw base64 c ;;
        check | audit) _scbpf_offer text json sarif ;;
        *) _scbpf_offer json kubernetes ;;
        esac
        ;;
    --allow | --deny) _scbpf_syscalls "$1" ;;
    --fail-on) _scbpf_offer any looser ;;
    --for) _scbpf_offer docker podman containerd kubernetes crun runc ;;
    --engine) _scbpf_offer checked direct libseccomp ;;
    --arch | --abi) _scbpf_offer "$("$1" resolve --all read | cut -d ' ' -f 1)" ;;
    esac
}

_scbpf_syscalls() {
    _scbpf_offer "$("$1" resolve {0..1023} {4000..7000} 2>/dev/null)"
}

_scbpf() {
    # shellcheck disable=SC2034 # also set by _init_completion
    local cur prev words cword split
    _init_completion -s || return
    local scbpf=${words[0]} command=${words[1]} help
    __expand_tilde_by_ref scbpf
    if ((cword == 1)); then
        help=$("$scbpf" --help 2>/dev/null)
        _scbpf_offer "$(sed -En 's/^  ([a-z]+)  .*/\1/p; s/^  -., (--[a-z]+).*/\1/p' <<<"$help")"
        return
    fi

    help=$("$scbpf" "$command" --help 2>/dev/null) || return
    local valued i operands=0 ended=
    local own=-1 # how many operands come before a command line
    [[ $command == run ]] && own=1
    [[ $command == record ]] && own=0
    valued=" $(sed -En 's/^  (-.)?,? +(--[a-z-]+) [A-Z].*/\1 \2/p' <<<"$help" | tr '\n' ' ')"
    for ((i = 2; i < cword; i++)); do
        if [[ ! $ended && ${words[i]} == -- ]]; then
            ended=1
        elif [[ ! $ended && ${words[i]} == -?* ]]; then
            [[ $valued == *" ${words[i]} "* ]] && ((i++))
        elif ((operands++ == own)); then
            break
        fi
    done

    if [[ i -lt cword || (i -eq cword && operands -eq own && $split != true && ($ended || $cur != -*)) ]]; then
        # Readline also breaks words at "=" and ":", so count back from the end.
        _command_offset $((COMP_CWORD - (cword - i)))
    elif ((i > cword)) || [[ $split == true ]]; then
        _scbpf_value "$scbpf"
    elif [[ ! $ended && $cur == -* ]]; then
        _scbpf_offer "$(sed -En 's/^  (-.,|   ) (--[a-z-]+).*/\2/p' <<<"$help")"
    else
        case $command:$operands in
        cache:0) _scbpf_offer list stats verify prune clear ;;
        node:0) _scbpf_offer status preview enable renew disable ;;
        node:*)
            if [[ " ${words[*]} " == *" preview "* || $cur == */* ]]; then
                _filedir
            elif [[ " ${words[*]} " != *" status "* ]]; then
                _scbpf_offer crun runc youki
            fi
            ;;
        explain:1 | resolve:*) _scbpf_syscalls "$scbpf" ;;
        explain:0) _filedir ;;
        cache:* | explain:*) ;;
        *) _filedir ;;
        esac
    fi
} && complete -F _scbpf scbpf
