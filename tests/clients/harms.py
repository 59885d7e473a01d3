"""From trials to the entries of a profile, and where a profile disagrees with them."""

from collections import Counter, defaultdict

from llmaccept.profiles.profile import HARMS, Harms, consequences_of, entries_for, joint_entry, worst
from llmaccept.wire.analyze import analyze
from llmaccept.wire.rules import RULES

HARM_OF = {"works": "spares", "degraded": "degrades", "broken": "breaks"}


def _analyses(trial):
    """A client that asks again in another mode does so to recover, so those replies are not what harmed it."""
    analyses = [analyze(exchange) for exchange in trial.exchanges]
    return [each for each in analyses if each.prompt.stream == analyses[0].prompt.stream]


def _findings(trial):
    return [(analysis, finding) for analysis in _analyses(trial) for finding in analysis.findings]


def signatures(trial):
    """For each way in which a rule was broken, the entries that could speak of it."""
    found = _findings(trial)
    own = {entries_for(finding, variant) for _, finding in found for variant in finding.variants}
    return own.union(*(consequences_of(*each) for each in found))


def _joint_entries(trial):
    return {joint_entry(finding) for _, finding in _findings(trial)} - {None}


def is_tangled(trial):
    """It breaks several rules. If one of them is worse alone, the profile errs on the safe side here."""
    return len({signature[2] for signature in signatures(trial)}) > 1


def _mildest(trials):
    harms = {}
    for trial in trials:
        for signature in signatures(trial):
            harms[signature] = min(harms.get(signature, "breaks"), HARM_OF[trial.verdict], key=HARMS.index)
    return harms


def measured(trials):
    """A finding does what it did alone, or else what the mildest trial with it did. Only exceptions are written out."""
    alone = [trial for trial in trials if not is_tangled(trial)]
    in_one_place = [trial for trial in trials if not _joint_entries(trial)]
    harms = {}
    for clearer in (trials, alone, in_one_place, [trial for trial in in_one_place if not is_tangled(trial)]):
        harms |= _mildest(clearer)
    entries = {}
    for rule, of_rule in _grouped(harms, 2).items():
        fields = _grouped(of_rule, 1)
        usual = {place: _usual(place, of_field) for place, of_field in fields.items()}
        default = usual.get(rule) or _commonest(usual.values())
        if default != ("breaks" if RULES[rule].makes_unreadable else "spares"):
            entries[rule] = default
        for place, of_field in fields.items():
            entries |= {place: usual[place]} if usual[place] != default else {}
            entries |= {signature[0]: harm for signature, harm in of_field.items() if harm != usual[place]}
    happened, unexplained = defaultdict(set), set()
    for trial in trials:
        for entry in _joint_entries(trial):
            happened[entry].add(HARM_OF[trial.verdict])
            if worst(*map(harms.get, signatures(trial))) != HARM_OF[trial.verdict]:
                unexplained.add(entry)
    entries |= {entry: happened[entry].pop() for entry in unexplained if len(happened[entry]) == 1}
    return Harms(**{kind: sorted(entry for entry, harm in entries.items() if harm == kind) for kind in HARMS})


def _grouped(harms, at):
    groups = defaultdict(dict)
    for signature, harm in harms.items():
        groups[signature[at]][signature] = harm
    return groups


def _usual(place, harms):
    """A finding without a variant has no narrower entry."""
    return next((harm for signature, harm in harms.items() if signature[0] == place), _commonest(harms.values()))


def _commonest(harms):
    counts = Counter(harms)
    return max(counts, key=lambda harm: (counts[harm], HARMS.index(harm)))


def predicted(client, trial):
    return worst(*(client.harm(each, finding) for each in _analyses(trial) for finding in each.findings))


def agrees(expected, trial):
    happened = HARM_OF[trial.verdict]
    return expected == happened or (expected == worst(expected, happened) and is_tangled(trial))
