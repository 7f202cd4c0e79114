"""Prints what pyubx2, pysbf2 and pyrtcm read from the first bytes of recordings, as one JSON line per file.

Each row is [GPS time of week or null, the part of the epoch or a satellite, its values]. Usage: MAX_BYTES FILE...
"""

import gzip
import io
import json
import math
import sys

from pyrtcm import RTCMReader
from pysbf2 import SBFReader
from pyubx2 import UBXReader

LETTERS = {0: "G", 2: "E", 3: "C", 5: "J", 6: "R"}
# GLONASS satellites whose slot the receiver does not know yet.
UNNAMED_CHANNELS = []


def groups(message, count):
    for index in range(1, count + 1):
        yield lambda name, index=index: getattr(message, f"{name}_{index:02d}")


def ubx_rows(m):
    if m.identity == "NAV-PVT" and m.gnssFixOk and m.fixType:
        fix = dict(latitudeDeg=m.lat, longitudeDeg=m.lon, altitudeM=m.hMSL / 1e3, satellites=m.numSV)
        fix.update(velNorthMps=m.velN / 1e3, velEastMps=m.velE / 1e3, velDownMps=m.velD / 1e3)
        fix.update(horizontalAccuracyM=m.hAcc / 1e3, speedAccuracyMps=m.sAcc / 1e3)
        yield m.iTOW / 1e3, "fix", fix
    elif m.identity == "NAV-CLOCK":
        yield m.iTOW / 1e3, "clock", dict(clockBiasS=m.clkB / 1e9, clockDriftSps=m.clkD / 1e9)
    elif m.identity == "NAV-SAT":
        for sv in groups(m, m.numSvs):
            if sv("gnssId") in LETTERS and sv("svId") != 255 and sv("cno") and 0 < sv("elev") <= 90:
                name = f"{LETTERS[sv('gnssId')]}{sv('svId'):02d}"
                yield m.iTOW / 1e3, name, dict(elevationDeg=sv("elev"), azimuthDeg=sv("azim"))
    elif m.identity == "NAV-SIG":
        for sig in groups(m, m.numSigs):
            if sig("gnssId") in LETTERS and sig("svId") != 255 and sig("cno") and sig("prUsed"):
                name = f"{LETTERS[sig('gnssId')]}{sig('svId'):02d}"
                yield m.iTOW / 1e3, name, dict(residualM=sig("prRes"), used=True)
    elif m.identity == "RXM-RAWX":
        for meas in groups(m, m.numMeas):
            if meas("gnssId") in LETTERS and meas("svId") != 255 and meas("prValid"):
                values = dict(pseudorangeM=meas("prMes"), dopplerHz=meas("doMes"), cn0DbHz=meas("cno"))
                yield m.rcvTow, f"{LETTERS[meas('gnssId')]}{meas('svId'):02d}", values
    elif m.identity == "MON-RF":
        for rf in groups(m, m.nBlocks):
            values = dict(noiseLevel=rf("noisePerMS"), jammingIndicator=rf("jamInd"), agcPercent=rf("agcCnt") / 81.91)
            yield None, "frontEnd", values


def sbf_rows(m):
    if m.identity == "PVTGeodetic" and m.Type:
        fix = dict(latitudeDeg=math.degrees(m.Latitude), longitudeDeg=math.degrees(m.Longitude), satellites=m.NrSV)
        fix.update(altitudeM=m.Height - m.Undulation, velNorthMps=m.Vn, velEastMps=m.Ve, velDownMps=-m.Vu)
        yield m.TOW / 1e3, "fix", fix
        yield m.TOW / 1e3, "clock", dict(clockBiasS=m.RxClkBias / 1e3, clockDriftSps=m.RxClkDrift / 1e6)
    elif m.identity == "MeasEpoch":
        UNNAMED_CHANNELS[:] = [channel("RxChannel") for channel in groups(m, m.N1) if channel("SVID") == 62]
    elif m.identity == "MeasExtra":
        for extra in groups(m, m.N):
            named = extra("RxChannel") not in UNNAMED_CHANNELS and extra("SigIdxLo") != 23
            if named and extra("AntennaID") == 0 and extra("CarrierVar") != 65535:
                values = dict(multipathCorrectionM=extra("MPCorrection"), codeVarianceM2=extra("CodeVar"))
                values.update(carrierVarianceCycles2=extra("CarrierVar") / 1e6)
                values.update(carrierMultipathCorrectionCycles=extra("CarMPCorr") / 1e3)
                yield m.TOW / 1e3, "", values
    elif m.identity == "ReceiverStatus":
        for agc in groups(m, m.N):
            if agc("FrontEndID") < 32 and agc("Gain") != -128:
                yield None, "frontEnd", dict(agcDb=agc("Gain"))


def rtcm_rows(m):
    if m.identity not in ("1077", "1097"):
        return
    tow = (m.DF004 if m.identity == "1077" else m.DF248) / 1e3
    rough = {int(sat("PRN")): sat("DF397") + sat("DF398") for sat in groups(m, m.NSat)}
    for cell in groups(m, m.NCell):
        number = int(cell("CELLPRN"))
        if cell("DF405") > -(2**-10):
            values = dict(pseudorangeM=(rough[number] + cell("DF405")) * 299792.458, cn0DbHz=cell("DF408") or None)
            yield tow, f"{'G' if m.identity == '1077' else 'E'}{number:02d}", values


for path in sys.argv[2:]:
    stream = io.BytesIO(gzip.open(path).read(int(sys.argv[1])))
    if "sbf" in path:
        reader, rows = SBFReader(stream, protfilter=2, quitonerror=0), sbf_rows
    elif ".rtcm" in path:
        reader, rows = RTCMReader(stream, quitonerror=0), rtcm_rows
    else:
        reader, rows = UBXReader(stream, protfilter=2, quitonerror=0), ubx_rows
    found = [row for _, message in reader if message for row in rows(message)]
    # RF status from before the first epoch gives way to the next.
    first = next((index for index, row in enumerate(found) if row[0] is not None), 0)
    print(json.dumps(found[first:]))
