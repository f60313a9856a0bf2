"""The papers that a report's corpus and metrics call for."""

from collections.abc import Collection

_MULTIWOZ = (
    "Budzianowski et al. 2018. MultiWOZ - A Large-Scale Multi-Domain Wizard-of-Oz Dataset for "
    "Task-Oriented Dialogue Modelling. EMNLP."
)
_SGD = (
    "Rastogi et al. 2020. Towards Scalable Multi-Domain Conversational Agents: The Schema-Guided "
    "Dialogue Dataset. AAAI."
)
_BY_LAYOUT = {
    "MultiWOZ data.json": (
        "For MultiWOZ 2.1: Eric et al. 2020. MultiWOZ 2.1: A Consolidated Multi-Domain Dialogue "
        "Dataset with State Corrections and State Tracking Baselines. LREC.",
        "For MultiWOZ 2.4: Ye et al. 2022. MultiWOZ 2.4: A Multi-Domain Task-Oriented Dialogue "
        "Dataset with Essential Annotation Corrections to Improve State Tracking Evaluation. "
        "SIGDIAL.",
    ),
    "MultiWOZ 2.2": (
        "Zang et al. 2020. MultiWOZ 2.2: A Dialogue Dataset with Additional Annotation "
        "Corrections and State Tracking Baselines. NLP4ConvAI.",
    ),
    "FusedChat": (
        "Young et al. 2022. Fusing Task-Oriented and Open-Domain Dialogues in Conversational "
        "Agents. AAAI.",
    ),
    "SGD": (_SGD,),
    "STAR": (
        "Mosig et al. 2020. STAR: A Schema-Guided Dialog Dataset for Transfer Learning. "
        "arXiv:2010.11853.",
    ),
}
_BY_METRIC = {
    "inform": (
        "Nekvinda and Dušek 2021. Shades of BLEU, Flavours of Success: The Case of MultiWOZ. GEM.",
    ),
    "bleu": (
        "Papineni et al. 2002. BLEU: a Method for Automatic Evaluation of Machine Translation. "
        "ACL.",
        "Post 2018. A Call for Clarity in Reporting BLEU Scores. WMT.",
    ),
    "sgd_joint_goal_accuracy": (_SGD,),
    "pass_2": (
        "Yao et al. 2024. tau-bench: A Benchmark for Tool-Agent-User Interaction in Real-World "
        "Domains. arXiv:2406.12045.",
    ),
}


def citations_for(layout: str, family: str, metrics: Collection[str]) -> list[str]:
    papers = [_MULTIWOZ] if family == "multiwoz" else []
    papers += _BY_LAYOUT.get(layout, ())
    papers += [paper for name, own in _BY_METRIC.items() if name in metrics for paper in own]
    return list(dict.fromkeys(papers))
