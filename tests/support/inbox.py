"""An inbox in memory, which can be slow or full."""

import asyncio
import errno
from email import message_from_bytes


class MemoryInbox:
    def __init__(self):
        self.mails, self.recipients, self.sources, self.marks, self.healths = [], [], [], [], []
        self.positions = {}
        self.disk_full = False
        self.begun = 0
        self.may_commit = asyncio.Event()
        self.may_commit.set()
        self.may_answer = asyncio.Event()
        self.may_answer.set()

    @property
    def subjects(self):
        return [message_from_bytes(raw)["subject"] for raw in self.mails]

    @property
    def faults(self):
        return [fault for _, fault in self.healths if fault]

    async def accept(self, raw, recipients, source, cursor=None, received=None, unread_check=None):
        self.begun += 1
        await self.may_commit.wait()
        await self.advance(cursor)
        self.mails.append(raw if isinstance(raw, bytes) else raw.read())
        self.recipients.append(list(recipients))
        self.sources.append(source)

    async def hold_sender(self):
        await self.may_answer.wait()

    async def mark(self, raw, recipients, urgent, cursor, received):
        await self.advance(cursor)
        self.marks.append((message_from_bytes(raw)["subject"], urgent))

    async def position(self, folder):
        return self.positions.get(folder)

    async def advance(self, cursor):
        self._write()
        if cursor:
            self.positions[cursor.folder] = cursor.position

    async def mailbox_health(self, folder, fault):
        self._write()
        self.healths.append((folder, fault))

    def _write(self):
        if self.disk_full:
            raise OSError(errno.ENOSPC, "No space left on device")
