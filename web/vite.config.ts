import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";
import { embed } from "./tools/embed.ts";

export default defineConfig({
  // Relative, so that a proxy may serve the console under any path.
  base: "./",
  plugins: [react(), embed()],
  build: {
    emptyOutDir: false,
    write: false,
    // The content security policy allows no data: URL.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    license: { fileName: "assets/licenses.txt" },
  },
  server: { proxy: { "/api": "http://127.0.0.1:8181" } },
});
