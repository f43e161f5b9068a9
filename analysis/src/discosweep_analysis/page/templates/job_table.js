// Sorts, filters and paginates the table of jobs. Only the current page of rows is in the DOM.
const PAGE_ROW_COUNT = 100;
const columns = JSON.parse(document.getElementById("job-columns").textContent);
const [headerRow, body, filterInput, previousButton, nextButton, rowRange] =
    ["thead tr", "tbody", "#filter", "#previous", "#next", "#row-range"].map(
        selector => document.querySelector(`#jobs ${selector}`));
const collator = new Intl.Collator("en", {numeric: true});
const allRows = [...columns[0].values.keys()];
let sortedRows = allRows, matchingRows = allRows, firstRowIndex = 0;

function formatCell(column, row) {
    const value = column.values[row];
    if (value === null)
        return "–";
    return column.decimals === null ? String(value) : value.toFixed(column.decimals);
}

function createCell(tagName, column, content) {
    const cell = document.createElement(tagName);
    cell.classList.toggle("number", column.isNumeric);
    cell.append(content);
    return cell;
}

function renderRows() {
    const pageRows = matchingRows.slice(firstRowIndex, firstRowIndex + PAGE_ROW_COUNT);
    body.replaceChildren();
    for (const row of pageRows)
        body.insertRow().append(...columns.map(column => createCell("td", column, formatCell(column, row))));
    const endRowIndex = firstRowIndex + pageRows.length;
    rowRange.value = pageRows.length ? `${firstRowIndex + 1}–${endRowIndex} of ${matchingRows.length}` : "No job matches";
    previousButton.disabled = firstRowIndex === 0;
    nextButton.disabled = endRowIndex === matchingRows.length;
}

// Returns a predicate on rows. The lower-case `term` is COLUMN=VALUE, COLUMN<NUMBER, COLUMN>NUMBER or a substring.
function parseTerm(term) {
    const [, name, operator, operand] = term.match(/^([^=<>]+)([=<>])(.+)$/) ?? [];
    const column = columns.find(candidate => candidate.name.toLowerCase() === name);
    if (!column) {
        // A short term would match many ids by chance, so only an id's prefix of 6 or more characters does.
        const textColumns = columns.filter(candidate => !candidate.isNumeric && candidate.name !== "id");
        const ids = columns.find(candidate => candidate.name === "id")?.values;
        return row => textColumns.some(candidate => candidate.values[row].toLowerCase().includes(term))
            || (term.length >= 6 && ids[row].startsWith(term));
    }
    if (!column.isNumeric)
        return row => operator === "=" && column.values[row].toLowerCase() === operand;
    const expectedSign = "<=>".indexOf(operator) - 1;
    return row => Math.sign(Number(formatCell(column, row)) - Number(operand)) === expectedSign;
}

function applyFilter() {
    const terms = filterInput.value.toLowerCase().match(/(?:"[^"]*"?|[^\s"])+/g) ?? [];
    const predicates = terms.map(term => parseTerm(term.replaceAll('"', "")));
    matchingRows = sortedRows.filter(row => predicates.every(predicate => predicate(row)));
    firstRowIndex = 0;
    renderRows();
}

// The sort is stable, so the previous order breaks ties. Undefined values are last in both directions.
function sortByColumn(column, headerCell) {
    const sign = headerCell.ariaSort === "ascending" ? -1 : 1;
    for (const cell of headerRow.cells)
        cell.ariaSort = null;
    headerCell.ariaSort = sign > 0 ? "ascending" : "descending";
    const compareValues = column.isNumeric ? (a, b) => a - b : collator.compare;
    sortedRows = sortedRows.toSorted((rowA, rowB) => {
        const a = column.values[rowA], b = column.values[rowB];
        return (a === null) - (b === null) || sign * compareValues(a, b);
    });
    applyFilter();
}

function changePage(pageOffset) {
    firstRowIndex += pageOffset * PAGE_ROW_COUNT;
    renderRows();
}

for (const column of columns) {
    const button = Object.assign(document.createElement("button"), {type: "button", textContent: column.name});
    const headerCell = headerRow.appendChild(createCell("th", column, button));
    button.addEventListener("click", () => sortByColumn(column, headerCell));
}
filterInput.addEventListener("input", applyFilter);
previousButton.addEventListener("click", () => changePage(-1));
nextButton.addEventListener("click", () => changePage(1));
applyFilter();
