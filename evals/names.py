"""The names that the commands offer, apart from the code behind them, so that --help is quick."""

DATASETS = (
    "multispanqa",
    "quoref",
    "drop",
    "squad",
    "squad-open",
    "inspec",
    "contractnli",
    "trialgpt",
    "kleister-nda",
    "checklist",
    "custom",
)
METRICS = ("multispanqa", "quoref", "drop", "squad", "keyphrase")
