import asyncio
import threading

from agent.question import guichet
from agent.question.fils import en_fil


def test_la_plus_ancienne_passe_d_abord_et_une_annulee_cede_sa_place(monkeypatch):
    monkeypatch.setattr(guichet, "PLACES", 1)
    monkeypatch.setattr(guichet, "BAIL_S", 600)
    passees, ouverte = [], threading.Event()

    async def foule():
        premiere = asyncio.create_task(en_fil(ouverte.wait, 9))
        autres = {
            n: asyncio.create_task(en_fil(lambda n=n: passees.append(n), n)) for n in (3, 1, 2)
        }
        await asyncio.sleep(0)
        autres.pop(1).cancel()
        ouverte.set()
        await asyncio.wait_for(asyncio.gather(premiere, *autres.values()), 60)

    asyncio.run(foule())
    assert passees == [2, 3]


def test_des_etapes_lentes_ne_retiennent_pas_les_autres():
    ensemble = threading.Barrier(5 * guichet.PLACES, timeout=60)

    async def foule():
        return await asyncio.gather(*(en_fil(ensemble.wait, n) for n in range(ensemble.parties)))

    assert sorted(asyncio.run(foule())) == [*range(ensemble.parties)]
