FROM node:22-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN node scripts/build.mjs && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates ffmpeg flite fontconfig \
  && rm -rf /var/lib/apt/lists/*
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/store/migrations store/migrations
COPY --from=build /app/templates templates
COPY --from=build /app/docs/template-language.md docs/
RUN ln -s /app/dist/cli.js /usr/local/bin/greenlight

# A container runs the one part that it is told to, and never a worker in the background.
ENV NODE_ENV=production GREENLIGHT_WORKER=external
USER node
EXPOSE 8420
ENTRYPOINT ["greenlight"]
CMD ["serve", "--host", "0.0.0.0"]
