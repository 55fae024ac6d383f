import { appendFile } from 'node:fs/promises'
import { isAbsolute, join, relative } from 'node:path'
import { fileError, showPath, writeAtomically } from '../formats/files.ts'
import { htmlPage } from './html/page.ts'
import { markdownSummary } from './markdown.ts'
import { folderOf, type Report } from './report.ts'
import { dropAside } from './set-aside.ts'

/** Only `report.json`, which is all that a merge reads. */
export function writeJson(report: Report, reportDir: string): Promise<void> {
  return writeAtomically(join(folderOf(reportDir, report.part), 'report.json'), `${JSON.stringify(report, null, 2)}\n`)
}

/** Writes the three files, and resolves to the line that tells where the page is. */
export async function writeReport(report: Report, reportDir: string): Promise<string> {
  const folder = folderOf(reportDir, report.part)
  const markdown = await markdownSummary(report)
  const page = join(folder, 'index.html')
  await writeJson(report, reportDir)
  await writeAtomically(join(folder, 'summary.md'), markdown)
  await writeAtomically(page, await htmlPage(report))
  dropAside(folder)

  const stepSummary = process.env.GITHUB_STEP_SUMMARY
  if (stepSummary && report.verdict !== 'partial') {
    await appendFile(stepSummary, `\n${markdown}`).catch((error: unknown) => {
      throw fileError('write', stepSummary, error)
    })
  }
  const near = relative(process.cwd(), page)
  return `Report: ${showPath(near.startsWith('..') || isAbsolute(near) ? page : near)}`
}
