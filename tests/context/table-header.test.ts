import { writeFileSync } from 'node:fs';
import { shapeOf } from '../../src/context/data-schema.ts';
import { startOfFile } from '../../src/context/start-of-file.ts';
import { scratchHome } from '../support/fixtures.ts';

test('only a row that is shown to be a header gives column names', () => {
  const path = `${scratchHome().work}/table.csv`;
  const hasColumns = (text) => {
    writeFileSync(path, text);
    return shapeOf(path, startOfFile) !== undefined;
  };
  const values = [
    'alice,hunter2\nbob,swordfish\n',
    'alice,swordfish\n',
    'alice;swordfish\r\nbob;123456\r\n',
    'admin,password\nroot,toor\n',
    'user1,password\nuser2,password\n',
    'user,password123\nsam,letmein\n',
    'Ana Souza\tdiabetes\nBen Okafor\tasthma\n',
    'github,alice,correct horse\nbank,alice,p@ss!\nmail,al,9999\n',
  ];
  const headers = [
    'username,password\nalice,hunter2\n',
    'First Name,Last Name,Nickname\n',
    'Datum;Posten;Betrag\n1.2.2024;Miete;900\n3.2.2024;Brot;2,50\n',
    'wine,price\n"Rioja, red",$12\n',
    'name,"notes"\n"Ana","two\nlines, and ""quotes"""\nBen,"cut o',
    'column1,column2\nvalue1,value2\n',
  ];
  expect([values.filter(hasColumns), headers.filter((text) => !hasColumns(text))]).toEqual([[], []]);
});
