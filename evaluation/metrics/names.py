"""What each metric is called, in the order that reports list them."""

TITLES = {
    "task_success": "Task success",
    "outcome": "Outcome",
    "pass_1": "Tasks that succeed in one trial",
    **{f"pass_{k}": f"Tasks that succeed in all of {k} trials" for k in range(2, 21)},
    "simulator_failure_rate": "Dialogues that the simulated user spoilt, which are left out",
    "mean_turns": "Turns in a dialogue",
    "false_fact_rate": "Responses that state a fact which is not in the table",
    "joint_goal_accuracy": "Joint goal accuracy",
    "raw_joint_goal_accuracy": "Joint goal accuracy without the checks",
    "thesis_joint_goal_accuracy": "Joint goal accuracy with intents and requests",
    "slot_accuracy": "Slot accuracy",
    "slot_precision": "Slot precision",
    "slot_recall": "Slot recall",
    "slot_f1": "Slot F1",
    "domain_precision": "Domain precision",
    "domain_recall": "Domain recall",
    "domain_f1": "Domain F1",
    "task_f1": "Task F1",
    "chitchat_f1": "Chit-chat F1",
    "action_accuracy": "Action accuracy",
    **{
        f"action_{measure.lower()}{suffix}": f"Action {measure}, {average}"
        for suffix, average in (("", "micro"), ("_macro", "macro"), ("_weighted", "weighted"))
        for measure in ("precision", "recall", "F1")
    },
    **{
        f"sgd_{name.lower().replace(' ', '_')}{suffix}": f"SGD {name}{services}"
        for name in (
            "joint goal accuracy",
            "average goal accuracy",
            "active intent accuracy",
            "requested slots F1",
        )
        for suffix, services in (("", ""), ("_seen", ", seen"), ("_unseen", ", unseen"))
    },
    "inform": "Inform",
    "success": "Success",
    "bleu": "BLEU",
    "combined": "Combined",
    "slot_error_rate": "Slot error rate",
    "policy_fallback_rate": "Turns in which the rules replaced the policy",
    "responder_fallback_rate": "Responses that a template replaced",
    "failure_rate": "Turns in which the system gave no answer",
    "mean_tool_calls": "Tool calls in a dialogue",
    "mean_input_tokens": "Tokens read in a dialogue",
    "mean_output_tokens": "Tokens written in a dialogue",
    "mean_cost": "Cost of a dialogue",
    "mean_model_seconds": "Seconds that the model takes over a turn",
    "human_rating": "Annotators' rating of responses, 1 to 5",
    "human_state_right": "States that annotators judge right",
    "human_acts_right": "Acts that annotators judge right",
}
# How the name of a figure starts that is about a question, whose key is the rest of it.
QUESTION_TITLES = {
    "mean_": "People's mean for {}",
    "alpha_": "People's agreement on {} (alpha)",
    "judged_mean_": "The judge's mean for {} (model-labelled)",
    "judged_alpha_": "The judge's agreement with people on {} (alpha)",
    "corrected_mean_": "The mean for {}, corrected by people's sample",
    "ratings_saved_": "People's ratings of {} that the judge saved",
}
OF_A_QUESTION = tuple(QUESTION_TITLES)
# The few that lists, leaderboards and the top of a report show.
HEADLINE = (
    "outcome",
    "task_success",
    "joint_goal_accuracy",
    "sgd_joint_goal_accuracy",
    "slot_f1",
    "action_f1_weighted",
    "inform",
    "success",
    "bleu",
    "combined",
)


def title_of(name: str) -> str:
    start = next((each for each in QUESTION_TITLES if name.startswith(each)), "")
    return TITLES.get(name) or QUESTION_TITLES.get(start, "{}").format(name.removeprefix(start))


def is_share(name: str) -> bool:
    return not name.startswith(OF_A_QUESTION) and name not in ("bleu", "combined", "human_rating")


def is_better_lower(name: str) -> bool:
    """Faults are named as rates, and every mean among the metrics is a cost."""
    return name.endswith("_rate") or (name.startswith("mean_") and name in TITLES)


def on_paper_scale(name: str, value: float) -> float:
    """Papers give shares as percentages."""
    return 100 * value if is_share(name) else value
