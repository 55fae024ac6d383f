import { readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'

export interface HubSettings {
  endpoint: string
  cache: string
  token: string | undefined
  /** The variable that forbids the network, if one does. */
  offline: string | undefined
  symlinks: boolean
  showProgress: boolean
  metadataTimeoutMs: number
  /** How long a download may go without a byte. */
  stallTimeoutMs: number
}

/** The `HF_*` variables, with the meanings that `huggingface_hub` gives them. */
export function hubSettings(): HubSettings {
  const { env } = process
  const home = expandHome(env.HF_HOME || join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'huggingface'))
  const offline = env.HF_HUB_OFFLINE ? 'HF_HUB_OFFLINE' : 'TRANSFORMERS_OFFLINE'
  return {
    endpoint: (env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, ''),
    cache: expandHome(env.HF_HUB_CACHE || env.HUGGINGFACE_HUB_CACHE || join(home, 'hub')),
    token: isOn(env.HF_HUB_DISABLE_IMPLICIT_TOKEN)
      ? undefined
      : (env.HF_TOKEN || env.HUGGING_FACE_HUB_TOKEN || readToken(env.HF_TOKEN_PATH || join(home, 'token')))?.trim(),
    offline: isOn(env[offline]) ? offline : undefined,
    symlinks: !isOn(env.HF_HUB_DISABLE_SYMLINKS),
    showProgress: !isOn(env.HF_HUB_DISABLE_PROGRESS_BARS),
    metadataTimeoutMs: timerMs(env.HF_HUB_ETAG_TIMEOUT, 10),
    stallTimeoutMs: timerMs(env.HF_HUB_DOWNLOAD_TIMEOUT, 30),
  }
}

function isOn(value: string | undefined): boolean {
  return /^(1|on|yes|true)$/i.test(value ?? '')
}

function expandHome(path: string): string {
  return path.replace(/^~(?=$|[\\/])/, homedir())
}

function readToken(path: string): string | undefined {
  try {
    return readFileSync(expandHome(path), 'utf8')
  } catch {
    return undefined
  }
}

// A timer that is set beyond 2^31 - 1 ms fires at once.
function timerMs(seconds: string | undefined, fallback: number): number {
  return Math.min(Math.ceil((Number(seconds) > 0 ? Number(seconds) : fallback) * 1000), 2 ** 31 - 1)
}
