import { strToU8, zipSync } from 'fflate';

const MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
const RELATIONS = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
const escaped = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;');

/**
 * An .xlsx file. A cell is text, a number, `[number or ISO date, format]` with a code or a built-in number, or `{ xml }` after its reference.
 * As in Excel's own, an extension has a second `workbookPr`.
 */
export function workbookOf(rows, { from1904 = false } = {}) {
  const [strings, formats] = [[], [0]];
  const cellOf = (cell) => {
    if (typeof cell === 'string') return `t="s"><v>${strings.push(cell) - 1}</v>`;
    if (Array.isArray(cell))
      return `t="${typeof cell[0] === 'string' ? 'd' : 'n'}" s="${formats.push(cell[1]) - 1}"><v>${cell[0]}</v>`;
    return cell.xml ?? `><v>${cell}</v>`;
  };
  const sheet = rows.map((cells, row) => {
    const written = cells.map((cell, column) =>
      cell === null ? '' : `<c r="${String.fromCharCode(65 + column)}${row + 1}" ${cellOf(cell)}</c>`,
    );
    return `<row r="${row + 1}">${written.join('')}</row>`;
  });
  const codes = formats.map((code, index) =>
    typeof code === 'string' ? `<numFmt numFmtId="${164 + index}" formatCode="${escaped(code)}"/>` : '',
  );
  const styles = formats.map((code, index) => `<xf numFmtId="${typeof code === 'string' ? 164 + index : code}"/>`);
  const related = { worksheet: 'worksheets/sheet1.xml', styles: 'styles.xml', sharedStrings: '/xl/sharedStrings.xml' };
  const relations = Object.entries(related).map(
    ([type, target]) => `<Relationship Id="${type}" Type="${RELATIONS}/${type}" Target="${target}"/>`,
  );
  const parts = {
    'xl/workbook.xml': `<workbook ${MAIN} xmlns:r="${RELATIONS}"><workbookPr date1904="${from1904}"/><sheets><sheet name="Feed" sheetId="1" r:id="worksheet"/></sheets><extLst><ext><x15:workbookPr chartTrackingRefBase="1"/></ext></extLst></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${relations.join('')}</Relationships>`,
    'xl/worksheets/sheet1.xml': `<worksheet ${MAIN}><sheetData>${sheet.join('')}</sheetData></worksheet>`,
    'xl/styles.xml': `<styleSheet ${MAIN}><numFmts>${codes.join('')}</numFmts><cellXfs>${styles.join('')}</cellXfs></styleSheet>`,
    'xl/SharedStrings.xml': `<sst ${MAIN}>${strings.map((text) => `<si><t>${escaped(text)}</t></si>`).join('')}</sst>`,
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])));
}
