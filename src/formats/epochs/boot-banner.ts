/** What u-blox, MediaTek and Airoha, and CASIC receivers print when they start. */
const bootBanner = /u-blox ag - www\.u-blox\.com|^\$PMTK010,001\*|^\$PMTK011,MTKGPS|TXT,01,01,02,MA=CASIC/i;

export function isBootBanner(text: string): boolean {
  return bootBanner.test(text);
}
