import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process'
import { once } from 'node:events'
import { delimiter } from 'node:path'
import { fileURLToPath } from 'node:url'
import { GateInputError, messageOf } from '../../base/errors.ts'
import { showPath } from '../../formats/files.ts'

/** The package's `python/` folder. `src/` and `dist/` lie equally deep beside it. */
export const PYTHON_FOLDER = fileURLToPath(new URL('../../../python', import.meta.url))

const WINDOWS = process.platform === 'win32'

export interface Launch {
  /** The interpreter. Default: `MODEL_GATES_PYTHON`, or else `python3` (`python` on Windows). */
  python?: string | undefined
  /** Variables for the worker, on top of this process's own. */
  env?: Record<string, string> | undefined
}

export interface PythonProcess {
  child: ChildProcessWithoutNullStreams
  /** Asks a worker that hangs to print its stack. */
  askForStack(): void
  /** Kills the worker and all that it started. */
  kill(): void
}

export function interpreter({ python }: Launch): string {
  return python ?? (process.env.MODEL_GATES_PYTHON || (WINDOWS ? 'python' : 'python3'))
}

export async function startPython(args: string[], launch: Launch): Promise<PythonProcess> {
  const program = interpreter(launch)
  const env = { ...process.env, PYTHONUNBUFFERED: '1', PYTHONFAULTHANDLER: '1', PYTHONIOENCODING: 'utf-8' }
  const path = [PYTHON_FOLDER, launch.env?.PYTHONPATH ?? process.env.PYTHONPATH].filter(Boolean).join(delimiter)
  // In a process group of its own, the worker and its children can be killed together.
  const child = spawn(program, args, {
    env: { ...env, ...launch.env, PYTHONPATH: path },
    detached: !WINDOWS,
    windowsHide: true,
  })
  // Windows ends a child with its parent. Elsewhere a shell waits for a pipe that closes when this process goes,
  // however it goes. The worker cannot watch for that itself: native code may hold its interpreter lock.
  const guard =
    WINDOWS || child.pid === undefined
      ? undefined
      : spawn('/bin/sh', ['-c', 'read -r _; kill -s KILL -- "-$0"', String(child.pid)], {
          stdio: ['pipe', 'ignore', 'ignore'],
          detached: true,
        }).on('error', () => {})

  await once(child, 'spawn').catch((error: NodeJS.ErrnoException) => {
    const cause = error.code === 'ENOENT' ? 'there is no such program' : messageOf(error)
    throw new GateInputError(
      `cannot start ${showPath(program)}: ${cause}. Name the interpreter in the python option, or in MODEL_GATES_PYTHON.`,
    )
  })

  let killed = false
  return {
    child,
    askForStack() {
      if (!WINDOWS) child.kill('SIGUSR1')
    },
    kill() {
      if (killed) return
      killed = true
      try {
        process.kill(WINDOWS ? child.pid! : -child.pid!, 'SIGKILL')
      } catch {
        // They have all gone already.
      }
      guard?.kill('SIGKILL')
    },
  }
}
