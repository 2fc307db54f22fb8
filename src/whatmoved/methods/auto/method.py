# mypy: ignore-errors
import math
import cv2, numpy as np
from whatmoved.kernels.auto.maps import *
from whatmoved.kernels.auto.evidence import compare, choose
from whatmoved.kernels.auto.learning import learn, absorb
from whatmoved.kernels.auto.camera import mismatch, measure_light
from whatmoved.kernels.auto.verdicts import sum_over, paint, probe_outlines
from whatmoved.kernels.mixture import Components
from whatmoved.foreground.objects import BlobFinder
from whatmoved.methods.auto.planes import *
from whatmoved.records.moment import Segmentation
from whatmoved.kernels.auto.outlines import find_cast
from functools import cache
RANKS=3.;THRESHOLD=46.;RGAIN=.9;GSIG=1.5;GPRIOR=.05;PRE=3.;MASS=60.;KEEPVOTE=.4;SOFT=.1;SUREVOTE=.55;GMASS=300.;SGHOST=.75;GMIN=2.;GPER=.5;CLOSE=5.;TRIM=40.;GROW=2.
K2=19;K3=20;CLMASS=0.;CLFREE=3.;FLURRY=0.;KNOWN=1.;AREAW=0.;CAST=0.;SHAKE=0.;SHAKEMAX=5.;CERTSHARP=.4;CERTVOTE=.85;TW=15.;TM=3.;TV=8.;TC=8.;BOOT=1.;HOLE=0.;SUREMEAN=0.;KEEPMEAN=0.;SURESOFT=0.;SNAP=0.;SNAPK=3.;SNAPT=160.;SNAPLO=30.;SNAPHI=20.;YOUNG=1e9;MED=3.;HOLEA=0.
@cache
def ell(n): return cv2.getStructuringElement(cv2.MORPH_ELLIPSE if n>3 else cv2.MORPH_RECT, (int(n), int(n)))
class AutoMethod:
    spy=None
    def __init__(self, settings):
        self.settings=settings; self.maps=None; self.n=0; self.shake=0.; self.flurry=0.
    def _read(self, picture):
        if self.maps is None:
            self.W,self.H=W,H=analysis_size(picture.size,self.settings.smallest(picture.size))
            self.reader=PlaneReader((W,H)); self.maps=new_maps(W,H); G=self.maps.shape[2]//16-1
            self.m=list(self.maps); self.f=[m.ravel() for m in self.m]; self.flat=self.maps.ravel()
            self.c=Components.empty(int(RANKS),H*G*16,5); self.traits=aligned_zeros((5,H*G,16))
            self.cells=np.zeros(((H+7)//8,G,2),np.float32); self.votes=np.zeros(513); self.tiles=np.zeros((4,4),np.float32)
            self.d=(0,0); self.finder=BlobFinder((1,1),0); self.t=0; self.V=np.s_[TOP:TOP+H,LEFT:LEFT+W]; self.last=[0.]*4; self.phase=0
        return self.reader.read(picture)
    def ext(self,k): extend(self.f[k],self.maps.shape[2],self.W)
    def put(self,planes):
        dx,dy=self.d; H,W=self.H,self.W
        y0,y1,x0,x1=max(0,-dy),min(H,H-dy),max(0,-dx),min(W,W-dx)
        if dx or dy: self.maps[:3]=self.maps[3:6]
        self.into=np.s_[TOP+y0:TOP+y1,LEFT+x0:LEFT+x1]; self.frm=np.s_[y0+dy:y1+dy,x0+dx:x1+dx]
        self.maps[:3,*self.into]=planes[:,*self.frm]
        for k in range(3): self.ext(k)
    def _init(self,planes):
        self.put(planes); self.maps[ABSORB]=255; absorb(self.maps,*self.c); self.traits[0]=1; self.traits[1]=4; self.n=1
    def register(self,luma):
        cache={}; lim=min(30,self.H//4,self.W//4)
        def cost(d):
            if d not in cache: cache[d]=mismatch(luma,*d,self.maps,self.tiles),self.tiles.copy()
            return cache[d][0]
        def climb(d,steps):
            for s in steps:
                while True:
                    e=min([d]+[(d[0]+a,d[1]+b) for a,b in ((s,0),(-s,0),(0,s),(0,-s)) if abs(d[0]+a)<lim and abs(d[1]+b)<lim],key=cost)
                    if e==d: break
                    d=e
            return d
        d=climb(min((0,0),self.d,key=cost),(1,))
        if d!=(0,0) or self.d!=(0,0):
            d=min(d,climb(min([(a,b) for a in range(-16,17,8) for b in range(-16,17,8) if max(abs(a),abs(b))<lim],key=cost),(4,2,1)),key=cost)
        if d!=(0,0) and (cache[d][1]<RGAIN*cache[0,0][1]).mean()<.4: d=(0,0)
        self.shake=max(self.shake*.9,min(math.dist(d,self.d),SHAKEMAX)); self.d=d
    def sums(self,runs,n,k):
        s=np.zeros(n); sum_over(runs,self.m[k],s); return s
    def vote(self,runs,n):
        s=np.zeros((3,n)); probe_outlines(runs,self.maps,self.flat,self.W,s); return s
    def fill(self,k,selective):
        m=self.m
        runs,blobs=self.finder.find(cv2.bitwise_not(m[k],m[SPARE]))
        if len(blobs)>1:
            v=np.full(len(blobs),255,np.uint8); v[0]=0
            if selective and HOLE: v[self.sums(runs,len(blobs),CONTRAST)<HOLE*(blobs['area']-HOLEA)]=0
            paint(runs,v,0,m[k])
    def segment(self,picture,dt):
        planes=self._read(picture); maps,m,H,W=self.maps,self.m,self.H,self.W
        if self.n==0: self._init(planes)
        self.n+=1; self.t+=dt
        self.register(planes[0]); self.put(planes); self.ext(SCENE)
        g=measure_light(maps,self.cells,self.votes)
        c=cv2.GaussianBlur(self.cells,(0,0),GSIG); gains=(c[...,1]+GPRIOR*g)/(c[...,0]+GPRIOR); self.gains=gains
        compare(0,H,maps,*self.c,self.traits,gains,1+SHAKE*self.shake)
        self.ext(EVIDENCE); blur(maps,EVIDENCE,POOLED)
        choose(maps,self.traits,float(THRESHOLD),float(dt),float(self.settings.hold))
        m[CANDIDATE][:,LEFT+W:]=0; m[STILL][:,LEFT+W:]=0
        m[K2][:]=m[SOLID]; m[K3][:]=m[OBJECT]; m[SOLID][:]=0; m[OBJECT][:]=0; m[GUARD][:]=0; out=np.zeros((H,W),np.uint8)
        if cv2.hasNonZero(m[CANDIDATE]):
            cv2.morphologyEx(m[CANDIDATE],cv2.MORPH_CLOSE,ell(PRE),m[SOLID]); self.fill(SOLID,False)
            runs,blobs=self.finder.find(m[SOLID]); n=len(blobs); area=blobs['area']
            mass=self.sums(runs,n,CORE); pos,neg,band=self.vote(runs,n)
            vote=(pos+1)/(pos+neg+2); sharp=pos/(band+1)
            old=self.sums(runs,n,K2)/255/area; known=self.sums(runs,n,K3)/255/area>.2; clut=self.sums(runs,n,CLUTTER)/area
            self.flurry+=(1-math.exp(-dt/2))*(((old<.2)&(mass>MASS)&(area<150)).sum()-self.flurry)
            need=MASS*(1+CLMASS*np.maximum(clut-CLFREE,0)**2)*(1+FLURRY*min(max(self.flurry-1,0),10))*np.where(known,KNOWN,1)
            keep=(mass+AREAW*area*sharp>need)&(vote>KEEPVOTE)&(sharp>SOFT)
            sure=keep&(vote>SUREVOTE)&(mass+AREAW*area*sharp>GMASS/MASS*need)&(sharp>SURESOFT)
            if self.spy: self.spy(self,runs,blobs,mass,vote,sharp,keep)
            paint(runs,keep*np.uint8(255),0,m[OBJECT]); paint(runs,sure*np.where((sharp>CERTSHARP)&(vote>CERTVOTE),255,128).astype(np.uint8),int(GROW),m[GUARD])
            if HOLE: m[OBJECT]&=m[CANDIDATE]
            if cv2.hasNonZero(m[STILL]):
                runs,blobs=self.finder.find(m[STILL]); n=len(blobs); area=blobs['area']
                pos,neg,band=self.vote(runs,n); level=self.sums(runs,n,STILL)/area
                ghost=(neg>SGHOST*(pos+neg)+GMIN)&(neg>GPER*area**.5)&((level>2)|(self.t<YOUNG))|(level>5)
                if ghost.any():
                    m[ABSORB][:]=0; paint(runs,ghost*np.uint8(255),0,m[ABSORB]); absorb(maps,*self.c); m[OBJECT]&=~m[ABSORB]
            if keep.any():
                cv2.morphologyEx(m[OBJECT],cv2.MORPH_CLOSE,ell(CLOSE),m[OBJECT]); self.fill(OBJECT,True)
                o=m[OBJECT][self.V]
                if CAST:
                    m[SPARE][:]=0; find_cast(maps); runs,blobs=self.finder.find(m[OBJECT]); n=len(blobs)
                    share=self.sums(runs,n,SPARE)/blobs['area']/255
                    m[BELIEF][:]=0; paint(runs,(share<CAST)*np.uint8(255),0,m[BELIEF])
                    o=o&~(m[BELIEF]&m[SPARE])[self.V]
                if SNAP:
                    b=cv2.GaussianBlur(o,(0,0),SNAP); e=cv2.blur(m[CONTRAST][self.V],(3,3)) if MED==4 else m[CONTRAST][self.V]
                    o=(b+SNAPK*np.clip(e.astype(np.float32)-TRIM,-SNAPLO,SNAPHI)>SNAPT).view(np.uint8)*np.uint8(255)
                else:
                    weak=cv2.compare(m[CONTRAST][self.V],float(TRIM),cv2.CMP_LT)
                    for _ in range(2): o=o&~(weak&~cv2.erode(o,None))
                m[SPARE][self.V]=cv2.medianBlur(o,int(MED)) if MED in (3,5) else o
                out[self.frm]=m[SPARE][self.into]
        for _ in range(4 if self.t<1 else min(4,math.ceil(dt/.0401))):
            self.phase=p=(self.phase+1)%4; e=self.t-self.last[p]; self.last[p]=self.t
            boot=BOOT*e/(self.t+e)
            learn(p,4,maps,*self.c,self.traits,gains,tuple(max(1-math.exp(-e/tau),boot) for tau in (TW,TM,TV,TC)))
        return Segmentation(out,planes)
    def start_from(self,picture): self._init(self._read(picture))
    def prime(self,pictures): pass
    def resume(self): pass
    @property
    def background(self): return to_image(self.maps[3:6,*self.V],is_grey=self.reader.is_grey)
    def state(self): return {}
    def restore(self,state): pass
