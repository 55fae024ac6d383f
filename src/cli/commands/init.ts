import { existsSync, readdirSync } from 'node:fs'
import { readFile, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { fileError } from '../../formats/files.ts'
import { installCommand } from '../../formats/peer.ts'
import { defineCommand } from '../command.ts'
import { CONFIG, PLAIN_GATE, probeGate } from '../starter-files.ts'

export default defineCommand({
  flags: {},

  async run() {
    // Vitest prefers its own config to Vite's, so a new one beside a vite.config would hide that.
    const configs = readdirSync('.').filter((name) => /^vite(st)?\.config\.[cm]?[jt]s$/.test(name))
    const config = configs.find((name) => name.startsWith('vitest')) ?? configs[0]
    const runtime = ['node-llama-cpp', 'onnxruntime-node'].find((name) => isInstalled(name))
    const files = {
      // `.mts` is a module whatever the package's type is.
      ...(config === undefined && { [(await isModulePackage()) ? 'vitest.config.ts' : 'vitest.config.mts']: CONFIG }),
      'model-gates.test.ts': runtime ? probeGate(runtime) : PLAIN_GATE,
    }

    const written: string[] = []
    const kept = config === undefined ? [] : [config]
    for (const [name, text] of Object.entries(files)) {
      if (await writeNew(name, text)) written.push(name)
      else kept.push(name)
    }

    const needsPlugin = config !== undefined && !(await readFile(config, 'utf8')).includes('vitest-model-gates/plugin')
    const next = [
      ...(isInstalled('vitest') ? [] : [`Install Vitest: ${installCommand('vitest')}`]),
      ...(needsPlugin
        ? [`In ${config}, import { modelGates } from 'vitest-model-gates/plugin', and add modelGates() to plugins`]
        : []),
      ...(existsSync('.git') ? ['Add model-gates-report/ and .model-gates-resume/ to .gitignore'] : []),
      'Run the gate: npx vitest run model-gates',
    ]
    const summary = [
      ...written.map((name) => `Wrote ${name}`),
      ...kept.map((name) => `Kept ${name} as it is`),
      '',
      ...next,
    ]
    return { pass: true, json: { written, kept, next }, summary: summary.join('\n') }
  },
})

/** False when the file is already there. */
async function writeNew(name: string, text: string): Promise<boolean> {
  try {
    await writeFile(name, text, { flag: 'wx' })
    return true
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false
    throw fileError('write', name, error)
  }
}

// By folder: these packages do not all export a file that `require.resolve` can find.
function isInstalled(name: string, folder: string = process.cwd()): boolean {
  return (
    existsSync(join(folder, 'node_modules', name)) || (dirname(folder) !== folder && isInstalled(name, dirname(folder)))
  )
}

async function isModulePackage(): Promise<boolean> {
  return /"type"\s*:\s*"module"/.test(await readFile('package.json', 'utf8').catch(() => ''))
}
