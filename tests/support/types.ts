import { realpathSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { project, ROOT, run } from './project.ts'

/** What `tsc --strict` says of a user's module, against the built package. */
export async function typeErrors(source: string): Promise<string> {
  const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, module: 'nodenext', types: ['node'] }
  const folder = project({ 'uses.ts': source, 'tsconfig.json': JSON.stringify({ compilerOptions }) }, { config: false })
  for (const name of ['@types', 'onnxruntime-node', 'sharp']) {
    symlinkSync(realpathSync(join(ROOT, 'node_modules', name)), join(folder, 'node_modules', name), 'junction')
  }
  const { code, output } = await run(process.execPath, [join(ROOT, 'node_modules', 'typescript', 'bin', 'tsc')], {
    cwd: folder,
  })
  return code === 0 ? output : output || `tsc ended with ${code}`
}
