name: daily-special
description: A vertical post for one dish, with its name and price on screen, a voiceover and music.
slots:
  dish: { default: Almond croissants }
  price: { default: "$3.50" }
  line: { default: Fresh from the oven until noon., description: What the voice says after the dish's name. }
steps:
  - tool: timeline.resize
    input: { aspect: "9:16" }
  - tool: generate.image
    input: { prompt: "{{dish}}, close up, in morning light" }
  - tool: generate.voice
    input: { text: "Today: {{dish}}. {{line}}" }
  - tool: generate.music
    input: { prompt: warm acoustic, seconds: 8 }
  - tool: timeline.add
    input: { source: { step: 2 }, seconds: 8 }
  - tool: timeline.add
    input: { source: { step: 3 }, at: 0.5 }
  - tool: timeline.add
    input: { source: { step: 4 }, background: true }
  - tool: timeline.text
    input: { text: "{{dish}}, {{price}}", position: top, at: 0, seconds: 8 }
  - tool: export.render
