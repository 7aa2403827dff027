# Completion of xlabuild in fish. The program itself says what can come next.

function __xlabuild_complete
    set -l typed (commandline -opc | string replace -r '^~/' "$HOME/")
    set -l token (commandline -ct)
    set -l lines ($typed[1] __complete $typed[2..] "$token" 2>/dev/null)
    set -l option (string match -r -- '^--[^=]*=' "$token")
    set -l value (string replace -r -- '^--[^=]*=' '' "$token")

    set -l candidates $lines[2..]
    switch "$lines[1]"
        case files
            set -a candidates (__fish_complete_path "$value")
        case folders
            set -a candidates (__fish_complete_directories "$value")
    end
    string join \n -- "$option"$candidates
end

complete -c xlabuild -f -a '(__xlabuild_complete)'
