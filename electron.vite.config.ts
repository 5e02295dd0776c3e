import { resolve } from 'node:path'
import react from '@vitejs/plugin-react'
import { type MainViteConfig, type UserConfig, defineConfig } from 'electron-vite'
import type { Plugin } from 'vite'
import { developmentElectron } from './scripts/electron.mjs'

/** Native modules are loaded from node_modules; everything else is bundled. */
const NATIVE = ['node-pty', 'libsql']

/**
 * After a text's encoding, jschardet guesses its language, which Sheaf never reads. That unpacks 50 MB of models even
 * for ASCII, and starting any program then takes twice as long, since Node does it by copying its own memory.
 */
const withoutLanguageGuess: Plugin = {
  name: 'without-language-guess',
  load: (id) =>
    id.endsWith('/jschardet/build/pipeline/language.js') ? 'export const fillLanguages = (_, found) => found' : null,
}

function mainConfig(input: Record<string, string>, emptyOutDir: boolean): MainViteConfig {
  return {
    plugins: [withoutLanguageGuess],
    build: {
      // The CLI runs on Node as well as inside Electron.
      target: 'node20.19',
      externalizeDeps: false,
      emptyOutDir,
      rolldownOptions: { input, external: NATIVE, output: { chunkFileNames: 'chunks/[name]-[hash].js' } },
    },
  }
}

export default defineConfig(async ({ command, mode }): Promise<UserConfig> => {
  const cli = resolve('src-main/cli.ts')
  // `--mode cli` builds the command line alone, and leaves an earlier build of the app usable.
  if (mode === 'cli') return { main: mainConfig({ cli }, false) }
  if (command === 'serve') process.env.ELECTRON_EXEC_PATH = await developmentElectron()
  return {
    main: mainConfig({ index: resolve('src-main/index.ts'), cli }, true),
    preload: {
      build: {
        externalizeDeps: false,
        // A sandboxed preload cannot be an ES module.
        rolldownOptions: { input: resolve('src-preload/index.ts'), output: { format: 'cjs' } },
      },
    },
    renderer: {
      root: 'src-renderer',
      plugins: [react()],
      worker: { format: 'es' },
      build: {
        outDir: resolve('out/renderer'),
        emptyOutDir: true,
        // The content security policy allows no data: fonts or scripts.
        assetsInlineLimit: 0,
        // Chunks come from the disk, and Monaco's is loaded only when it is needed.
        chunkSizeWarningLimit: 8000,
        minify: true,
        rolldownOptions: { input: resolve('src-renderer/index.html') },
      },
    },
  }
})
