import { runner } from 'node-pg-migrate';
import pg from 'pg';

async function withClient(url, work) {
  // Every value stays the text that Postgres wrote, so JSON keeps its order and times their microseconds.
  const client = new pg.Client({ connectionString: url, types: { getTypeParser: () => String } });
  await client.connect();
  await client.query("set time zone 'UTC'");
  return work(async (text, values = []) => (await client.query({ text, values, rowMode: 'array' })).rows).finally(() =>
    client.end(),
  );
}

/** Every row and sequence, as JSON that any version of Postgres can take back. */
export const dumpDatabase = (url) =>
  withClient(url, async (query) => {
    const layout = await query(`
      select table_name, string_agg(quote_ident(column_name), ', ' order by ordinal_position)
      from information_schema.columns join information_schema.tables using (table_schema, table_name)
      where table_schema = 'public' and table_type = 'BASE TABLE' and is_generated = 'NEVER' group by 1 order by 1`);
    const tables = {};
    for (const [table, columns] of layout)
      tables[table] = { columns, rows: await query(`select ${columns} from ${table}`) };
    return { tables, sequences: await query('select sequencename, last_value from pg_sequences where last_value > 0') };
  });

/** Applies the migrations that the dump had, and puts its rows in with no trigger firing. */
export async function restoreDatabase(url, migrationsFolder, { tables, sequences }) {
  const options = { databaseUrl: url, dir: migrationsFolder, migrationsTable: 'migrations', log: () => {} };
  await runner({ ...options, direction: 'up', count: tables.migrations.rows.length, singleTransaction: true });
  await withClient(url, async (query) => {
    await query('begin');
    await query('set local session_replication_role = replica');
    for (const [table, { columns, rows }] of Object.entries(tables)) {
      await query(`delete from ${table}`);
      for (const row of rows) {
        const places = row.map((_, index) => `$${index + 1}`);
        await query(`insert into ${table} (${columns}) overriding system value values (${places})`, row);
      }
    }
    for (const sequence of sequences) await query('select setval($1, $2)', sequence);
    await query('commit');
  });
}
