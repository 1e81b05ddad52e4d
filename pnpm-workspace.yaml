packages:
  - packages/*
  - examples

# Windows Node under Wine cannot follow pnpm's default links, and needs the Windows addons.
nodeLinker: hoisted
supportedArchitectures:
  os: [current, win32]

allowBuilds:
  cpu-features: false
  esbuild: false
  ssh2: false

# The Model Context Protocol SDK, which an example uses, accepts version 2, but that needs Node 22.
overrides:
  "@hono/node-server": ^1.19.9
