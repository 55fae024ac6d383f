// What decides a server's outputs besides its model: the program, its flags and variables, and the files that these name.
import { execFile } from 'node:child_process'
import { hash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import type { BackendIdentity } from '../backend.ts'
import { partsOf } from '../gguf-file.ts'
import { withoutBodySecrets } from '../secret-settings.ts'
import { argsOf, flagOf, flagOfVariable, type LlamaServerOptions, whyReserved } from './options.ts'

const VERSION_TIMEOUT_MS = 60_000
const ONE_FILE =
  /^(-jf|-mm|-md|-lcs|--(?!log-|ui-|webui-).*-file|--mmproj|--model-draft|--spec-draft-model|--lookup-cache-static)$/
const FILE_LIST = /^--(lora|control-vector)(-scaled)?$/
/** A card's number is one machine's. The device that was used is measured. */
const OUTPUT_VARIABLE = /^(LLAMA_ARG_(?!LOG_)|LLAMA_CHAT_|GGML_(?!.*VISIBLE_DEVICES|BACKEND_PATH))/
/** Stands for a path in stored settings. The file's hash is stored too. */
const FILE = '<file>'

export const commandOf = ({ command = 'llama-server' }: LlamaServerOptions): string => command

/** A variable that was inherited does not move the server to another model or address, or silence it. */
export function envOf({ env }: LlamaServerOptions): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !(name.startsWith('LLAMA_') && whyReserved(flagOfVariable(name))),
  )
  return { ...Object.fromEntries(inherited), ...env }
}

export async function identityOf(options: LlamaServerOptions): Promise<BackendIdentity> {
  const named: string[] = []
  function withoutPaths(flag: string, value: string): string {
    const hide = (path: string): string => (named.push(...partsOf(path)), FILE)
    if (ONE_FILE.test(flag)) return hide(value)
    if (!FILE_LIST.test(flag)) return value
    // An item is FILE or FILE:SCALE, and is quoted if it holds a comma.
    return value.replace(/"(?:[^"]|"")*"|[^,]+/g, (item) => {
      const bare = item.replace(/^"(.*)"$/s, '$1').replaceAll('""', '"')
      const scale = flag.endsWith('-scaled') ? (/:[-+\d.e]+$/.exec(bare)?.[0] ?? '') : ''
      return hide(bare.slice(0, bare.length - scale.length)) + scale
    })
  }

  const env = envOf(options)
  const args = argsOf(options).map((arg, at, all) => withoutPaths(flagOf(all[at - 1] ?? ''), arg))
  const variables = Object.keys(env)
    .filter((name) => OUTPUT_VARIABLE.test(name))
    .sort()
    .map((name) => [name, withoutPaths(flagOfVariable(name), String(env[name]))])
  // Later builds read their defaults from these.
  const optional = ['/etc', env.XDG_CONFIG_HOME || join(homedir(), '.config')]
    .map((folder) => join(folder, 'llama.cpp', 'config.ini'))
    .filter((file) => existsSync(file))

  const { command, topLogprobs, prompts, extraBody } = options
  const version = await versionOf(commandOf(options), env)
  return {
    ...(version && { runtime: `llama-server ${version}`, versions: { 'llama-server': version } }),
    // Builds for other devices have the same version.
    ...((command || options.env) && { launch: hash('sha256', JSON.stringify([command, options.env])) }),
    files: [...partsOf(options.model), ...named, ...optional],
    found: { optional },
    settings: {
      args,
      env: variables.length > 0 ? Object.fromEntries(variables) : undefined,
      topLogprobs,
      prompts,
      extraBody: withoutBodySecrets(extraBody),
    },
  }
}

/** `undefined` where there is no such program, as where a recording is replayed. */
async function versionOf(command: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const asking = promisify(execFile)(command, ['--version'], { env, timeout: VERSION_TIMEOUT_MS, windowsHide: true })
  const { stdout, stderr } = await asking.catch(() => ({ stdout: '', stderr: '' }))
  return /^version: (.+?)\s*$/m.exec(`${stderr}\n${stdout}`)?.[1]
}
