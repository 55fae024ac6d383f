const SAMPLE_MS = 50

/** Watches this process's resident memory. The returned function stops that, and gives the peak in bytes. */
export function watchRam(): () => number {
  const highWater = (): number => process.resourceUsage().maxRSS * 1024
  const before = highWater()
  let peak = process.memoryUsage.rss()
  const sample = (): void => void (peak = Math.max(peak, process.memoryUsage.rss()))
  const timer = setInterval(sample, SAMPLE_MS).unref()
  return () => {
    clearInterval(timer)
    sample()
    // The system's mark is exact, and sees what a blocked timer misses, but it is this row's only if it rose.
    return highWater() > before ? Math.max(peak, highWater()) : peak
  }
}
