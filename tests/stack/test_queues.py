"""Work that the database holds is taken up by whichever worker starts next."""

from benchmarks.harness import wait_until


def restart(portal, queue):
    if not portal.environment:
        portal.kill("server")
        portal.serve()
        return
    if queue in portal.processes:
        portal.kill(queue)
    portal.work(queue)


def test_a_queued_training_runs_in_a_process_of_its_own(portal, tiny_backbone):
    plan = (
        "from evaluation.training.services import Options, plan_training\n"
        f"plan_training('queued', Options('gradres', ('town',), '{tiny_backbone}', steps=2), True)"
    )
    portal.run("shell", "-c", plan).check_returncode()
    restart(portal, "train")
    card = portal.folder / "data/checkpoints/queued/card.json"
    wait_until(card.exists, portal.log, seconds=120)
    assert "train gradres" in card.read_text()
