import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { build, type Rolldown } from 'vite'

/**
 * Bundles the code that runs in a browser's page into a string in `page.generated.ts`, so that it is served alike from
 * src/ and from dist/. The runtimes stay imports, which the page maps to the user's own copies.
 */
export async function buildPage(source: string): Promise<void> {
  const folder = join(source, 'backends', 'browser')
  const [{ output }] = (await build({
    root: folder,
    configFile: false,
    logLevel: 'error',
    build: {
      write: false,
      minify: false,
      target: 'esnext',
      lib: { entry: join(folder, 'page', 'index.ts'), formats: ['es'] },
      rolldownOptions: {
        external: ['onnxruntime-web', '@huggingface/transformers'],
        output: { comments: false },
      },
    },
  })) as [Rolldown.RolldownOutput]
  // Vite puts a stub in the place of one of Node's modules.
  if (output[0].moduleIds.some((id) => id.includes('vite-browser-external')))
    throw new Error("the page's code imports one of Node's modules")
  const code = output[0].code.replace(/^\/\/#(end)?region.*\n/gm, '')
  const file = join(folder, 'page.generated.ts')
  const text = `// Built from ./page by \`pnpm build\`.\nexport const pageSource: string = ${JSON.stringify(code)}\n`
  if (!existsSync(file) || readFileSync(file, 'utf8') !== text) writeFileSync(file, text)
}
