"""Work that the database holds is taken up by an idle worker, on any host."""

from benchmarks.harness import wait_until


def test_a_queued_training_runs_in_a_process_of_its_own(portal, tiny_backbone):
    plan = (
        "from evaluation.training.services import Options, plan_training\n"
        f"plan_training('queued', Options('gradres', ('town',), '{tiny_backbone}', steps=2), True)"
    )
    portal.run("shell", "-c", plan).check_returncode()
    if portal.environment:
        portal.work("train")
    api = portal.api()
    wait_until(lambda: {"name": "queued"} in api.get("/systems").json(), portal.log, seconds=120)
    # In production, the chat worker can get these weights only through the storage.
    chat = api.post("/chats", json={"system": "queued"}).json()["key"]
    assert api.post(f"/chats/{chat}/messages", json={"text": "hi"}).json()["status"] == "done"
