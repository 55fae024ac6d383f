import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process'

const WINDOWS = process.platform === 'win32'

export interface ProcessGroup {
  child: ChildProcessWithoutNullStreams
  /** Kills the program and all that it started. */
  kill(): void
  /** Lets be what a program that ended well has left running on purpose. */
  release(): void
}

/** Starts a program that cannot outlive this process, in a group of its own, so that its children can be killed with it. */
export function spawnGroup(program: string, args: string[], env?: NodeJS.ProcessEnv): ProcessGroup {
  const child = spawn(program, args, { env, detached: !WINDOWS, windowsHide: true })
  return { child, ...guardGroup(child.pid) }
}

/** The same for a program that has been started as the leader of a group. */
export function guardGroup(pid: number | undefined): Omit<ProcessGroup, 'child'> {
  // Windows ends a child with its parent. Elsewhere a shell waits for a pipe that closes when this process goes,
  // however it goes. The program cannot be relied on to watch for that itself.
  const guard =
    WINDOWS || pid === undefined
      ? undefined
      : spawn('/bin/sh', ['-c', 'read -r _; kill -s KILL -- "-$0"', String(pid)], {
          stdio: ['pipe', 'ignore', 'ignore'],
          detached: true,
        }).on('error', () => {})

  let over = pid === undefined
  const release = (): void => {
    over = true
    guard?.kill('SIGKILL')
  }
  return {
    release,
    kill() {
      if (over) return
      try {
        process.kill(WINDOWS ? pid! : -pid!, 'SIGKILL')
      } catch {
        // They have all gone already.
      }
      release()
    },
  }
}
