model: cards
models:
  cards:
    - type: command
      config: {command: python3, args: [examples/stage/cards.py]}
    - type: section-split
    - type: summarize-tree
