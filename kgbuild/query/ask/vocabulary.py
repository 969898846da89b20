"""The English of questions: each tag, and the words that get it. Any other word searches the papers' text."""

from kgbuild.link.hardware.quantities import NUMBER_WORD
from kgbuild.records import DeviceKind


def _any(words: str) -> str:
    """A pattern for one of these whole words, in which "_" is a space. "In" is not found in "in-context"."""
    phrases_first = sorted(words.split(), key=lambda word: (word.count("_"), len(word)), reverse=True)
    return rf"(?:{'|'.join(phrases_first).replace('_', ' ')})(?![^\W_]|[-'][^\W_])"


_MORE = "more|greater|higher|larger|bigger"
_LESS = "less|fewer|lower|smaller"
_NOT = "n[o']?t"

# These stand before a number.
COMPARISONS = {
    ">=": _any(
        f"at_least min(imum)?(_of)? not?_({_LESS})_than since starting(_in|_from)? not_before in_or_after"
    )
    + "|>=|=>|≥",
    "<=": _any(
        f"at_most max(imum)?(_of)? not?_({_MORE})_than up_to until till not_(after|exceeding) in_or_before"
    )
    + r"|<=|=<|≤|by(?= \d{4})",
    ">": _any(f"over above after beyond exceeding ({_MORE}|newer|later)_than") + r"|>|post-(?=\d)",
    "<": _any(f"under below before prior_to ({_LESS}|older|earlier)_than") + r"|<|pre-(?=\d)",
    "=": _any("exactly precisely") + "|==?",
}
# These follow a number.
OPEN_ENDS = {
    ">=": _any(
        f"""(or|and)_({_MORE}|above|over|up|later|newer|after) (and_)?onwards?
        (to|until)_(now|today|date|(the_)?present)"""
    )
    + r"(?! than| \d)|(?<=[\dbg])\+(?![a-z])",
    "<=": _any(f"(or|and)_({_LESS}|below|under|earlier|older|before)") + r"(?! than| \d)",
}

KINDS: dict[tuple[DeviceKind, ...], str] = {
    ("gpu",): r"(?:gp)?gpus?|(?:graphics? |video )cards?|graphics process(?:ing unit|or)s?",
    ("tpu",): r"tpus?(?: (?:cores?|chips?|pods?))?|tensor processing units?",
    ("cpu",): r"cpus?|processors?",
    ("gpu", "tpu", "other"): r"accelerators?",
}
SERIES = ("RTX", "GTX", "Jetson")
VENDORS = ("NVIDIA", "AMD", "Intel")  # others, such as Google, are vendors only before "GPU" or the like

TAGS = {
    # Words for what the graph does not hold, or for no certain amount.
    "refused": _any(
        r"""than other_than most fewest least largest biggest smallest highest lowest fastest slowest best
        cheapest longest newest oldest latest earliest recent(ly)? last this_year average total altogether
        combined per non versus vs compared_(to|with) approximately roughly around nearly almost
        (or|and)_(better|worse|faster|slower|similar|equivalent) (system|host|main)_(memory|ram)
        \d+(\.\d+)?_?[mt]i?b \d{4}s (sort|order|rank|group)(ed)?_by
        venues? besides instead rarely seldom in_(the|their|its)_(title|abstract)s? (?<=-)free"""
    )
    + rf"|!=|(?:about|top|first)(?= (?:\d|{NUMBER_WORD}))"
    + "|(?:published|presented|appeared|accepted) (?:in|at)(?= (?-i:[A-Z]))",
    # These are refused too, unless a number or a topic takes them in: "large language models", "time series".
    "vague": _any(
        f"""many much few lots? large small big high low new old modern dozens hundreds thousands enough half
        twice {_MORE} {_LESS} newer older faster slower better"""
    ),
    "measure": _any(
        "hours? days? weeks? months? years minutes? seconds? time duration cores? counts? numbers?"
    ),
    "memory": _any(
        r"((gpu|tpu|(on-)?device|on-?board|dedicated|video|graphics|hbm\d?e?)_)?(memory|mem|v?ram|hbm\d?e?)"
        r"(_(size|capacity))? sizes? capacity"
    ),
    "gigabytes": _any("gi?bs? gigs? gigabytes?"),
    "version": _any("versions? release variants? editions?"),
    "unknown": _any("unknown unspecified unstated unreported missing"),
    "passive_not": _any(f"(is|are|was|were)_?{_NOT} (is|are|was|were)_never"),
    # Grammar.
    "not": _any(
        f"""not no never without w/o neither none_of except(_for)? excluding excludes? avoid(s|ed|ing)?
        lack(s|ed|ing)? omit(s|ted|ting)? minus apart_from instead_of rather_than cannot
        fail(s|ed)?_to free_of aside_from unless
        (do|does|did|has|have|had|could|ca)_?{_NOT}"""
    ),
    "or": _any("and/or or nor or_else") + r"|/|\|",
    "and": _any("and plus as_well_as (together|along)_with alongside") + r"|&|\+",
    "but": _any("but yet while whereas") + "|;",
    "comma": ",",
    "open": r"[(\[]",
    "close": r"[)\]]",
    "between": _any("between"),
    "to": _any("to through"),
    "dash": r"(?<=\w)-(?= ?\d)|- (?=\d)|\.\.",
    "only": _any("only just merely solely exclusively"),
    "mention": _any(
        """mention(s|ed|ing)? cit(e|es|ed|ing) refer(s|red|ring)?_to
        us(e|ed|ing)_or_mention(ed|ing)? mention(ed|ing)?_or_us(e|ed|ing)"""
    ),
    "purpose": _any("(for|during)_(training|inference) inference_(on|with|using)"),
    "topic": _any("about regarding concerning (papers?|work|studies)_on"),
    "article": _any("a an the any some"),
    "of": _any("of"),
    "cloud": _any("(a_|any_)?cloud(_(computing|platforms?|providers?|services?))? (a|any)_platform"),
    "device": _any("devices? cards? chips? hardware"),
    "machine": _any("nodes? machines servers? clusters? workstations? instances? vms?"),
    # These count within a topic, as in "language models", and are passed over elsewhere.
    "light": _any(
        """models? training inference code machine systems? software librar(y|ies) frameworks? packages?
        tools? toolkits? platforms? set-?ups? configurations? types? implementations? compute computing
        resources? search state tests?"""
    ),
    # These are always passed over.
    "link": _any(
        # Papers and their makers.
        """papers? articles? publications? stud(y|ies) preprints? works? research experiments? results?
        authors? researchers? people (any|some)(one|body|thing) in_((the|their|its)_)?(full_)?text
        (in|from)_(the|my|our|this)_(corpus|collection|graph|folder|database) """
        # Asking.
        """find show list give get fetch retrieve identify locate select return display tell search_for
        look(ing)?_for want see know like help interested curious wonder(ing)? please thanks thank_you hi
        hello can could would how_many count_the which what who whose where when if whether """
        # Small words.
        r"""that this these those there all every each apiece per_(gpu|tpu|device|card|chip) i i'm i'd me
        my we us our you your they them their its it ones is are was were be been being has have had
        having do does did done doing both either also not_only too as such_as e\.g including with within
        for on on_top_of in at from by via upon into during year so then specifically actually really
        explicitly particular(ly)? namely mainly mostly primarily ever already still somewhere """
        # Using.
        """us(e|es|ed|ing) usage (make|makes|made|making)_use_of utili[sz](e|es|ed|ing) employ(s|ed|ing)?
        leverag(e|es|ed|ing) adopt(s|ed|ing)? rel(y|ies|ied|ying) depend(s|ed|ing)? requir(e|es|ed|ing)
        need(s|ed|ing)? involv(e|es|ed|ing) includ(e|es|ed) featuring contain(s|ed|ing)? combin(e|es|ing)
        runs? ran running train(s|ed)? execut(e|es|ed|ing) perform(s|ed|ing)? conduct(s|ed|ing)?
        carr(y|ies|ied)_out experiment(ed|ing) evaluat(e|es|ed|ing) tested implement(s|ed|ing)? built
        builds? developed made written coded computed hosted rented deployed based powered accelerated
        equipped worked working access_to (take|takes|took|taking)_advantage_of cho(ose|se|sen)
        opt(s|ed)?_for harness(es|ed|ing)? obtained produced launched available experimental own """
        # Saying and publishing.
        """report(s|ed|ing)? stat(es|ed|ing) specif(y|ies|ied) gives gave given giving says? said nam(e|es|ed)
        published dated released appear(s|ed|ing)? came_out"""
    ),
}
