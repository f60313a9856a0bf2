"""The one mechanism for work that workers do: chats' turns, runs and trainings.

A *job* is what a user follows, cancels and resumes. A *step* is what one worker claims under a
lease. A run is a job whose steps are its chunks, and a training is a job that is its own step.

To add a kind of job, give a model the bases `Job` and `Step`, write `work(step)`, which calls
`job.advance()` as it goes, and `register` the two. `dispatch` then hands a job to the workers,
and `work_through` does it in the caller's process.
"""
