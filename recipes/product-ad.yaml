name: product-ad
description: A short vertical ad around one of your own product photos.
slots:
  product: { description: "What it is and why it is good, in a sentence or two." }
  photo: { type: media }
  seconds: { type: number, default: 15 }
steps:
  - tool: film.produce
    input: { about: "{{product}}", assets: ["{{photo}}"], seconds: "{{seconds}}", aspect: "9:16" }
