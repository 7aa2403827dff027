"""What `explain` answers for a few lines."""


def explain(xlabuild, *lines):
    return xlabuild("explain", "--json", input="\n".join(lines) + "\n").json
