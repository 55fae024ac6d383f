import type { Device } from '../../backends/device.ts'

export interface BackendFacts {
  role: string
  name: string
  /** `gpu`, `requireDevice` and a release's device check apply to it. Older results go by the role. */
  under_test?: boolean
  /** `null` when the backend reports none. */
  device: Device | null
  /** The backend names a GPU, and `GPU_DEVICE=cpu` put it on the CPU. */
  gpu_waived?: true
  load_ms: number
  /** On a backend whose outputs came from a recording: what the replay could not check. */
  replayed?: true
  unverified?: string[]
  /** Some of its stored answers were written during this run. */
  recorded_now?: true
}
