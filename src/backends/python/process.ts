import type { ChildProcessWithoutNullStreams } from 'node:child_process'
import { once } from 'node:events'
import { delimiter } from 'node:path'
import { fileURLToPath } from 'node:url'
import { GateInputError, messageOf } from '../../base/errors.ts'
import { showPath } from '../../formats/files.ts'
import { spawnGroup } from '../process-group.ts'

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
  const group = spawnGroup(program, args, { ...env, ...launch.env, PYTHONPATH: path })
  const { child } = group
  await once(child, 'spawn').catch((error: NodeJS.ErrnoException) => {
    const cause = error.code === 'ENOENT' ? 'there is no such program' : messageOf(error)
    throw new GateInputError(
      `cannot start ${showPath(program)}: ${cause}. Name the interpreter in the python option, or in MODEL_GATES_PYTHON.`,
    )
  })

  return {
    child,
    askForStack() {
      if (!WINDOWS) child.kill('SIGUSR1')
    },
    kill: () => group.kill(),
  }
}
