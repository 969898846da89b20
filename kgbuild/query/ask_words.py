"""The English of questions: each tag, and the words that get it.

In a list of words, "_" stands for a space. A word that is in no list searches the papers' text.
"""

from kgbuild.link.quantities import NUMBER_WORD


def _any(words: str) -> str:
    """A pattern for one whole word or phrase. "in" is not found in "in-context"."""
    spellings = sorted(words.split(), key=len, reverse=True)
    return rf"(?:{'|'.join(spellings).replace('_', ' ')})(?![^\W_]|[-'][^\W_])"


_MORE = "more greater higher larger bigger"
_LESS = "less fewer lower smaller"
_NOT = "n[o']?t"


def _than(words: str, before: str = "") -> str:
    return " ".join(f"{before}{word}_than" for word in words.split())


# These stand before a number.
COMPARISONS = {
    ">=": _any(
        f"at_least since starting(_in|_from)? min(imum)?(_of)? not_before in_or_after {_than(_LESS, 'not?_')}"
    )
    + "|>=|=>|≥",
    "<=": _any(
        f"at_most up_to until till max(imum)?(_of)? not_after not_exceeding in_or_before {_than(_MORE, 'not?_')}"
    )
    + r"|<=|=<|≤|by(?= \d{4})",
    ">": _any(f"over above after beyond exceeding {_than(f'{_MORE} newer later')}") + r"|>|post-(?=\d)",
    "<": _any(f"under below before prior_to {_than(f'{_LESS} older earlier')}") + r"|<|pre-(?=\d)",
    "=": _any("exactly precisely") + "|==?",
}
# These follow a number.
OPEN_ENDS = {
    ">=": _any(
        f"(or|and)_({'|'.join(_MORE.split())}|above|over|up|later|newer|after) (and_)?onwards? (to|until)_(now|today|date|(the_)?present)"
    )
    + r"(?! than| \d)|(?<=[\dbg])\+(?![a-z])",
    "<=": _any(f"(or|and)_({'|'.join(_LESS.split())}|below|under|earlier|older|before)") + r"(?! than| \d)",
}

KINDS = {
    ("gpu",): r"(?:gp)?gpus?|(?:graphics? |video )cards?|graphics processing units?",
    ("tpu",): r"tpus?(?: (?:cores?|chips?|pods?))?|tensor processing units?",
    ("cpu",): r"cpus?|processors?",
    ("gpu", "tpu", "other"): r"accelerators?",
}
SERIES = r"rtx|gtx|jetson|dgx"
VENDORS_WITHOUT_NOUN = (
    "NVIDIA",
    "AMD",
    "Intel",
)  # "Google" and "Apple" are vendors only before "GPU" or the like

TAGS = {
    # Words for what the graph does not hold, or for no certain amount. A question that keeps one is refused.
    "refused": _any(
        """than other_than most fewest least largest biggest smallest highest lowest fastest slowest best
        cheapest longest newest oldest latest earliest recent(ly)? last this_year average total altogether
        combined per non versus vs compared_(to|with) approximately roughly around nearly almost
        (or|and)_(better|worse|faster|slower|similar|equivalent) (system|host|main)_(memory|ram) venues?
        in_(the|their|its)_(title|abstract)s? (sort|order|rank|group)(ed)?_by"""
    )
    + rf"|(?<=-)free|!=|(?:about|top|first)(?= (?:\d|{NUMBER_WORD}))|\d+(?:\.\d+)? ?[mt]i?b\b|\d{{4}}s\b"
    + r"|(?:published|presented|appeared|accepted) (?:in|at)(?= (?-i:[A-Z]))",
    # Parts of a topic, as in "large language models", and refused elsewhere.
    "vague": _any(
        f"many much few lots? large small big high low new old modern dozens hundreds thousands enough half twice "
        f"{_MORE} {_LESS} newer older faster slower better"
    ),
    "measure": _any(
        "hours? days? weeks? months? years minutes? seconds? time duration cores? counts? numbers? flops cost"
    ),
    "memory": _any(
        r"((gpu|tpu|device|video|graphics)_)?(memory|mem|v?ram|hbm\d?e?)(_(size|capacity))? sizes?"
    ),
    "gigabytes": _any("gi?bs? gigs? gigabytes?"),
    "version": _any("versions? release variants? editions?"),
    "passive_not": _any(f"(is|are|was|were)_?{_NOT} (is|are|was|were)_never"),
    "not": _any(
        f"""not no never without w/o neither none_of except(_for)? excluding excludes? avoid(s|ed|ing)?
        lack(s|ed|ing)? apart_from instead_of rather_than cannot (do|does|did|has|have|had|could|ca)_?{_NOT}"""
    ),
    "unknown": _any("unknown unspecified unstated unreported missing"),
    "or": _any("and/or or nor") + r"|/|\|",
    "and": _any("and plus as_well_as (together|along)_with alongside") + r"|&|\+",
    "but": _any("but yet while whereas") + "|;",
    "comma": ",",
    "open": r"[(\[]",
    "close": r"[)\]]",
    "between": _any("between"),
    "to": _any("to through"),
    "dash": r"(?<=\w)-(?= ?\d)|- (?=\d)|\.\.",
    "only": _any("only just merely solely exclusively"),
    "mention": _any("mention(s|ed|ing)? cit(e|es|ed|ing) refer(s|red|ring)?_to"),
    "purpose": _any("(for|during)_(training|inference) inference_(on|with|using)"),
    "topic": _any("about regarding concerning (papers?|work|studies)_on"),
    "article": _any("a an the any some"),
    "of": _any("of"),
    "cloud": _any("(a_|any_)?cloud(_(computing|platforms?|providers?|services?))? (a|any)_platform"),
    "device": _any("devices? cards? chips? hardware"),
    "machine": _any("nodes? machines servers? clusters? workstations? instances? vms?"),
    # Parts of a topic, as in "language models", and otherwise of no meaning.
    "light": _any(
        """models? training inference code machine systems? software librar(y|ies) frameworks? packages? tools?
        toolkits? platforms? set-?ups? configurations? types? implementations? compute computing resources?
        search state tests?"""
    ),
    "link": _any(
        r"""papers? articles? publications? stud(y|ies) preprints? works? research experiments? results? authors?
        find show list give get search_for look(ing)?_for tell return display want need(s|ed|ing)? see
        know like please can could would how_many which what who whose where when that these those there all
        every each per_(gpu|tpu|device|card|chip) apiece i i'm i'd me we us you they them their its it ones
        is are was were be been being has have had having do does did done doing both either also not_only too
        as such_as e\.g including with within for on in at from by via upon into during year so then
        us(e|es|ed|ing) usage (make|makes|made|making)_use_of utili[sz](e|es|ed|ing) employ(s|ed|ing)?
        leverag(e|es|ed|ing) adopt(s|ed|ing)? rel(y|ies|ied|ying) depend(s|ed|ing)? requir(e|es|ed|ing)
        involv(e|es|ed|ing) includ(e|es|ed) featuring contain(s|ed|ing)? combin(e|es|ing) runs? ran running
        train(s|ed)? execut(e|es|ed|ing) perform(s|ed|ing)? conduct(s|ed|ing)? carr(y|ies|ied)_out
        experiment(ed|ing) evaluat(e|es|ed|ing) tested implement(s|ed|ing)? built builds? developed made
        written coded computed hosted rented deployed based powered accelerated equipped worked working
        report(s|ed|ing)? stat(es|ed|ing) specif(y|ies|ied) gives gave given giving says? said nam(e|es|ed)
        published dated released appear(s|ed|ing)? came_out on_top_of in_((the|their|its)_)?(full_)?text
        my our your this (in|from)_(the|my|our|this)_(corpus|collection|graph|folder|database) anyone anybody
        anything someone people researchers? thanks thank_you hi hello specifically actually really explicitly
        particular(ly)? namely mainly mostly primarily ever already still somewhere if whether
        interested curious wonder(ing)? help retrieve identify fetch locate select enumerate count_the"""
    ),
}
