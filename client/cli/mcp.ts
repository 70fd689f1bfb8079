import { finished } from 'node:stream/promises';
import type { Command } from 'commander';
import { withGreenlight } from './session.ts';

export function addMcpCommand(program: Command): void {
  program
    .command('mcp')
    .description(
      'serve MCP on standard input and output: another agent can inspect, plan and follow, but never approve',
    )
    .action(() =>
      withGreenlight({ actor: 'mcp' }, async (greenlight) => {
        const { StdioServerTransport } = await import('@modelcontextprotocol/sdk/server/stdio.js');
        const { createMcpServer } = await import('../../server/mcp/server.ts');
        const server = createMcpServer(greenlight);
        await server.connect(new StdioServerTransport());
        await finished(process.stdin).finally(() => server.close());
      }),
    );
}
