# A design for `create_study`. Its source is agent-transcripts.jsonl, imported as sample-agent.
name: Sample study
kind: conversation
source: sample-agent
sample: 6
overlap: 2
instructions: Read each conversation with a tea shop's assistant, and judge it as its customer would.
questions:
  - key: satisfaction
    text: How satisfied would the customer be?
    kind: scale
    options: 1 to 5
