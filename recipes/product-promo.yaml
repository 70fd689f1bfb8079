name: product-promo
description: A product's photo, name and price as an ad in the brand's colours, in three shapes. It buys nothing.
slots:
  name: { description: The product., columns: [title, product, product name] }
  photo: { type: media, default: "", columns: [image, image_link, image url, image src] }
  price: { default: "", description: With its currency. }
  tagline: { default: "" }
  cta: { default: "", description: "The button. Left empty, it says Shop now." }
steps:
  - tool: timeline.resize
    input: { width: 1080, height: 1920 }
  - tool: timeline.template
    input:
      template: product-promo
      slots: { name: "{{name}}", photo: "{{photo}}", price: "{{price}}", tagline: "{{tagline}}", cta: "{{cta}}" }
  - tool: export.render
    input: { shapes: ["9:16", "1:1", "16:9"] }
