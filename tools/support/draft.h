/* A file is written under a hidden name, as a draft, and takes its own once it is whole. */
#ifndef INST_TOOLS_SUPPORT_DRAFT_H
#define INST_TOOLS_SUPPORT_DRAFT_H

/* A new name in the folder of `target`, which the caller frees. The drafts that killed processes
 * have left in that folder are removed first. */
char *draft_path(const char *target);

#endif
