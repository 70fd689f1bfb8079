name: talk-to-shorts
description: Tightens a recorded talk, captions it and cuts vertical shorts. Give the talk with --media.
slots:
  shorts: { type: number, default: 3 }
steps:
  - tool: footage.silences
  - tool: footage.captions
  - tool: footage.shorts
    input: { count: "{{shorts}}" }
