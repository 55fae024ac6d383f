import { appendFile } from 'node:fs/promises'
import { isAbsolute, join, relative } from 'node:path'
import { fileError, showPath, writeAtomically } from '../formats/files.ts'
import { htmlPage } from './html/page.ts'
import { markdownSummary } from './markdown.ts'
import { partName } from './outline.ts'
import type { Report } from './report.ts'

/** Writes the three files, and resolves to the line that tells where the page is. */
export async function writeReport(report: Report, reportDir: string): Promise<string> {
  // A folder each, so that parts can be gathered in one place and are never taken for the whole.
  const folder = report.part ? join(reportDir, partName(report.part).replace(/\W+/g, '-')) : reportDir
  const markdown = await markdownSummary(report)
  const page = join(folder, 'index.html')
  await writeAtomically(join(folder, 'report.json'), `${JSON.stringify(report, null, 2)}\n`)
  await writeAtomically(join(folder, 'summary.md'), markdown)
  await writeAtomically(page, await htmlPage(report))

  const stepSummary = process.env.GITHUB_STEP_SUMMARY
  if (stepSummary && report.verdict !== 'partial') {
    await appendFile(stepSummary, `\n${markdown}`).catch((error: unknown) => {
      throw fileError('write', stepSummary, error)
    })
  }
  const near = relative(process.cwd(), page)
  return `Report: ${showPath(near.startsWith('..') || isAbsolute(near) ? page : near)}`
}
