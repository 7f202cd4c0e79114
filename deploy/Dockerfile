# Build from the repository's root: docker build -f deploy/Dockerfile -t fixwatch:0.2.0 .
FROM node:22-bookworm-slim AS build
WORKDIR /opt/fixwatch
COPY package.json package-lock.json ./
# The package's own install script needs the sources, and no other is needed.
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts && rm -r src scripts

FROM node:22-bookworm-slim
COPY --from=build /opt/fixwatch /opt/fixwatch
RUN ln -s /opt/fixwatch/dist/fixwatch.js /usr/local/bin/fixwatch && install -d -o node -g node /var/lib/fixwatch
USER 1000:1000
WORKDIR /var/lib/fixwatch
EXPOSE 9477
ENTRYPOINT ["fixwatch"]
CMD ["--help"]
